"""Wording and conditions: Jinja in a sandbox. Values are only ever substituted, never evaluated."""

import re
from collections.abc import Callable, Mapping, MutableMapping
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Self

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import AfterValidator, JsonValue, ValidationInfo

from supportbot.config.base import declared
from supportbot.fields.numbers import price

Values = Mapping[str, Any]
_LINK = re.compile(r"\w+://(?:\{\{.*?\}\}|\S)+")
_BARE_VALUE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


class TemplateFault(Exception):
    """A template or condition can't be worked out from the values at hand."""


class Money(Decimal):
    """A money fact inside a template: it compares as a number and prints as a price."""

    currency: str | None

    def __new__(cls, amount: str, currency: str | None) -> Self:
        money = super().__new__(cls, amount)
        money.currency = currency
        return money

    @property
    def amount(self) -> Decimal:
        return Decimal(self)

    def __str__(self) -> str:
        return price(self.amount, self.currency)


class Readable(str):
    """A fact that is stored in one form and read in another, as a date is.

    It is the stored text to whatever a template does with it. Only `render` prints it as people write it.
    """

    show: Callable[[str], str]

    @classmethod
    def of(cls, value: JsonValue, show: Callable[[str], str]) -> JsonValue:
        if not isinstance(value, str):
            return value
        readable = cls(value)
        readable.show = show
        return readable


class YesNo(int):
    """A yes_no fact inside a template: it is true or false, and also equals and prints as the word."""

    def __str__(self) -> str:
        return "yes" if self else "no"

    def __eq__(self, other: object) -> bool:
        return str(self) == other.lower() if isinstance(other, str) else bool(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__


class _Unprintable(jinja2.ChainableUndefined):
    """What is not known counts as false, but never shows as a gap in a sentence."""

    __str__ = jinja2.Undefined._fail_with_undefined_error


class Sandbox(ImmutableSandboxedEnvironment):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"undefined": _Unprintable, **options})

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        return {**self.globals, **(d or {})}  # Jinja's own ChainMap is slow to copy, which every rendering does

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the result's key, not the method of dict.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


_LENIENT = Sandbox()
_STRICT = Sandbox(undefined=jinja2.StrictUndefined)
_FOR_PEOPLE = Sandbox(finalize=lambda value: value.show(str(value)) if isinstance(value, Readable) else value)


def render(template: str, values: Values) -> str:
    """A text for a person to read. Within a link, a value stays as it is stored."""
    if "://" in template:
        template = _LINK.sub(lambda link: _BARE_VALUE.sub(r"{{ \1 ~ '' }}", link[0]), template)
    return render_in(_FOR_PEOPLE, template, values)


def render_in(sandbox: Sandbox, template: str, values: Values) -> str:
    text = _call(template, _template(sandbox, template).render, values) if "{" in template else template
    return str(text).strip()


def holds(condition: str, values: Values, *, strict: bool = False) -> bool:
    """Whether a condition is true. With `strict`, a value that is missing is a fault and not merely false."""
    return bool(_call(condition, _expression(f"not not ({condition})", strict), values))


def evaluate(template: str, values: Values, *, strict: bool = True) -> JsonValue:
    """A value for a program. A lone `{{ value }}` keeps its type; without `strict`, one that is missing is None."""
    lone = re.fullmatch(r"\{\{([^{}]*)\}\}", template.strip())
    if not lone:
        return render_in(_LENIENT, template, values)
    value = _call(template, _expression(lone[1], strict), values)
    if isinstance(value, str) or (strict and isinstance(value, jinja2.Undefined)):
        return render_in(_LENIENT, template, values)
    return _from_template(value)


def items(expression: str, values: Values) -> list[Any]:
    """The list that an expression names; empty while it is not known."""
    return list(_call(expression, _expression(f"({expression}) | list", False), values))


def shown(value: JsonValue) -> str:
    """A value of no known field, as text. For a customer, `Field.kind.show` also writes out dates and times."""
    return str(YesNo(value) if isinstance(value, bool) else _for_template(value))


@cache
def names_in(template: str) -> frozenset[str]:
    return frozenset(meta.find_undeclared_variables(_parsed(template))) if "{" in template else frozenset()


def printed_in(template: str) -> frozenset[str]:
    """The names that it shows whatever their values, and so can't do without."""
    shown = [node for output in _parsed(template).body if isinstance(output, nodes.Output) for node in output.nodes]
    names = set()
    for node in shown:
        while isinstance(node, nodes.Getattr | nodes.Getitem):
            node = node.node
        if isinstance(node, nodes.Name):
            names.add(node.name)
    return frozenset(names)


def keys_in(template: str) -> set[tuple[str, str]]:
    """Each `name.key` in it."""
    found = _parsed(template).find_all(nodes.Getattr)
    return {(node.node.name, node.attr) for node in found if isinstance(node.node, nodes.Name)}


def names_in_condition(condition: str) -> frozenset[str]:
    return names_in(f"{{{{ {condition} }}}}")


@cache
def _parsed(template: str) -> nodes.Template:
    return _LENIENT.parse(template)


@cache
def _template(sandbox: Sandbox, source: str) -> jinja2.Template:
    return sandbox.from_string(source)


@cache
def _expression(source: str, strict: bool) -> Callable[..., Any]:
    return (_STRICT if strict else _LENIENT).compile_expression(source, undefined_to_none=False)


def _call(source: str, compiled: Callable[..., Any], values: Values) -> Any:
    try:
        return compiled(
            {name: YesNo(value) if isinstance(value, bool) else _for_template(value) for name, value in values.items()}
        )
    except Exception as error:  # an expression can raise whatever Python can
        raise TemplateFault(f"'{source}' could not be worked out: {error}") from error


def _for_template(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value.keys() == {"amount", "currency"} and re.fullmatch(r"-?\d+(\.\d+)?", str(value["amount"])):
        return Money(str(value["amount"]), value["currency"])
    return {key: _for_template(inner) for key, inner in value.items()}


def _from_template(value: Any) -> JsonValue:
    if isinstance(value, Money):
        return {"amount": str(value.amount), "currency": value.currency}
    if isinstance(value, dict):
        return {str(key): _from_template(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_from_template(inner) for inner in value]
    if isinstance(value, int | float):
        return bool(value) if isinstance(value, YesNo) else value
    return None if value is None or isinstance(value, jinja2.Undefined) else str(value)


def _checked(source: str, names: Callable[[str], frozenset[str]], info: ValidationInfo | None) -> str:
    try:
        used = names(source)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"'{source}' is not valid Jinja: {error.message}") from None
    except RecursionError:
        raise ValueError("the expression is nested too deeply; simplify it") from None
    for name in sorted(used):
        if info:
            declared("value")(name, info)
    return source


def syntax_checked(template: str) -> str:
    return _checked(template, names_in, None)


def _check_template(template: str, info: ValidationInfo) -> str:
    return _checked(template, names_in, info)


def names_beside_item(template: str) -> frozenset[str]:
    return names_in(template) - {"item"}


def _check_item_template(template: str, info: ValidationInfo) -> str:
    return _checked(template, names_beside_item, info)


def _check_condition(condition: str, info: ValidationInfo) -> str:
    bare = re.sub(r"^\{\{([^{}]*)\}\}$", r"\1", condition.strip()).strip()
    return _checked(bare, names_in_condition, info)


Template = Annotated[str, AfterValidator(_check_template)]
ItemTemplate = Annotated[str, AfterValidator(_check_item_template)]
Condition = Annotated[str, AfterValidator(_check_condition)]
