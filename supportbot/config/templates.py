"""Wording and conditions: Jinja in a sandbox. Values are only ever substituted, never evaluated."""

import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Annotated, Any, Self, cast

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import AfterValidator, JsonValue, ValidationInfo

from supportbot.config.base import declared
from supportbot.config.syntax import names_beside_item, names_in, names_in_condition
from supportbot.fields.conventions import price
from supportbot.fields.postal import PARTS, on_one_line
from supportbot.formats.text import joined_as_list

Values = Mapping[str, Any]
_LINK = re.compile(r"\w+://(?:\{\{.*?\}\}|\S)+")
_BARE_VALUE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


class TemplateFault(Exception):
    """A template or condition can't be worked out from the values at hand."""

    def __init__(self, summary: str, cause: object = None) -> None:
        """`summary` is safe to log, as it quotes no value."""
        super().__init__(f"{summary}: {cause}" if cause else summary)
        self.summary = summary


class TemplateMoney(Decimal):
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


class TemplateText(str):
    """A fact that is stored in one form and read in another, as a date is.

    It is the stored text to whatever a template does with it. Only `render` prints it as people write it.
    """

    show: Callable[[str], str]

    @classmethod
    def of(cls, value: JsonValue, show: Callable[[JsonValue], str]) -> JsonValue:
        is_an_address = isinstance(value, dict) and value.keys() == set(PARTS)
        if not (isinstance(value, str) or is_an_address):
            return value
        readable: Any = _Address(value) if isinstance(value, dict) else cls(value)
        readable.show = show
        return cast(JsonValue, readable)


class PickedValue:
    """A value that was picked from a list. It is still that value, and has the keys of its record too."""

    _record: Mapping[str, Any]


class _Address(dict[str, Any]):
    show: Callable[[Any], str] = staticmethod(on_one_line)

    def __str__(self) -> str:
        return self.show(self)


class _PickedText(PickedValue, TemplateText): ...


class _PickedNumber(PickedValue, int): ...


class _PickedAddress(PickedValue, _Address): ...


def with_record(value: Any, record: Mapping[str, Any]) -> Any:
    kinds: dict[type, Any] = {str: _PickedText, int: _PickedNumber, dict: _PickedAddress}
    if not (kind := next((kind for plain, kind in kinds.items() if isinstance(value, plain)), None)):
        return value
    picked = kind(value)
    picked._record, picked.show = record, getattr(value, "show", dict.__repr__ if isinstance(value, dict) else str)
    return picked


class TemplateYesNo(int):
    """A yes_no fact inside a template: it is true or false, and also equals and prints as the word."""

    def __str__(self) -> str:
        return "yes" if self else "no"

    def __eq__(self, other: object) -> bool:
        return str(self) == other.lower() if isinstance(other, str) else bool(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__


class _Unprintable(jinja2.ChainableUndefined):
    """An unknown value counts as false, but printing it is an error, so that no sentence has a gap."""

    __str__ = jinja2.Undefined._fail_with_undefined_error


class Sandbox(ImmutableSandboxedEnvironment):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"undefined": _Unprintable, **options})
        self.filters["money"] = _money

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        return {**self.globals, **(d or {})}  # Every rendering copies this, and Jinja's ChainMap is slow to copy.

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the result's key, not the method of dict.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if isinstance(obj, PickedValue) and attribute in obj._record:
            return _for_template(obj._record[attribute])
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        is_a_key = isinstance(obj, PickedValue) and isinstance(argument, str)
        return self.getattr(obj, argument) if is_a_key else super().getitem(obj, argument)


def _money(amount: Any, currency: str = "USD") -> str:
    return price(f"{amount:,.2f}", getattr(amount, "currency", None) or currency)


def _for_people(value: Any) -> Any:
    if isinstance(value, list):
        return joined_as_list([str(_for_people(each)) for each in value])
    return value.show(str(value)) if isinstance(value, TemplateText) else value


_LENIENT = Sandbox()
_STRICT = Sandbox(undefined=jinja2.StrictUndefined)
FOR_PEOPLE = Sandbox(finalize=_for_people)


def render(template: str, values: Values, sandbox: Sandbox = FOR_PEOPLE) -> str:
    """Renders a text for a person to read. Within a link, a value is printed as it is stored."""
    if "://" in template:
        template = _LINK.sub(lambda link: _BARE_VALUE.sub(r"{{ \1 ~ '' }}", link[0]), template)
    return render_in(sandbox, template, values)


def render_in(sandbox: Sandbox, template: str, values: Values) -> str:
    if "{" not in template:
        return template.strip()
    return str(_call(template, _template(sandbox, template).render, values, names_in(template))).strip()


def holds(condition: str, values: Values, *, strict: bool = False) -> bool:
    """Whether a condition is true. With `strict`, a value that is missing is a fault and not merely false."""
    return bool(_evaluated(condition, values, strict=strict, within="not not ({})"))


def evaluate(template: str, values: Values, *, strict: bool = True) -> JsonValue:
    """Renders a value for a program. A lone `{{ value }}` keeps its type. Without `strict`, a missing one is None."""
    lone = re.fullmatch(r"\{\{([^{}]*)\}\}", template.strip())
    if not lone:
        return render_in(_LENIENT, template, values)
    value = _evaluated(lone[1], values, strict=strict)
    if isinstance(value, str) or (strict and isinstance(value, jinja2.Undefined)):
        return render_in(_LENIENT, template, values)
    return _from_template(value)


def items(expression: str, values: Values) -> list[tuple[JsonValue, dict[str, JsonValue] | None]]:
    """The items of a list, each as a value and a record, either of which may be None. An unknown list has none.

    The list may also be a mapping from each value to its record.
    """
    found = _evaluated(expression, values)
    if isinstance(found, dict) and all(isinstance(record, dict) for record in found.values()):
        return [(value, _record_of(record)) for value, record in found.items()]
    listed = _evaluated(expression, values, within="({}) | list") if found else []
    return [
        (_from_template(it) if isinstance(it, PickedValue) or not isinstance(it, dict) else None, _record_of(it))
        for it in listed
    ]


def record_in(expression: str, values: Values) -> dict[str, JsonValue] | None:
    return _record_of(_evaluated(expression, values))


def _record_of(value: Any) -> dict[str, JsonValue] | None:
    record = value._record if isinstance(value, PickedValue) else value
    return {str(key): _from_template(inner) for key, inner in record.items()} if isinstance(record, dict) else None


def shown(value: JsonValue) -> str:
    """A value as text, when its field is not known. `Field.show` also writes out dates and times for a customer."""
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return str(TemplateYesNo(value) if isinstance(value, bool) else _for_template(value))


@lru_cache(maxsize=8_192)  # Each reload brings new sandboxes.
def _template(sandbox: Sandbox, source: str) -> jinja2.Template:
    return sandbox.from_string(source)


@cache
def _expression(source: str, strict: bool) -> Callable[..., Any]:
    return (_STRICT if strict else _LENIENT).compile_expression(source, undefined_to_none=False)


def _evaluated(expression: str, values: Values, *, strict: bool = False, within: str = "{}") -> Any:
    return _call(expression, _expression(within.format(expression), strict), values, names_in_condition(expression))


def _call(source: str, compiled: Callable[..., Any], values: Values, names: frozenset[str]) -> Any:
    used = {name: values[name] for name in names if name in values}
    try:
        return compiled(
            {name: TemplateYesNo(it) if isinstance(it, bool) else _for_template(it) for name, it in used.items()}
        )
    except Exception as error:  # An expression can raise whatever Python can.
        raise TemplateFault(f"'{source}' could not be worked out", error) from error


def _for_template(value: Any) -> Any:
    if isinstance(value, list):
        return [_for_template(inner) for inner in value]
    if not isinstance(value, dict) or isinstance(value, _Address):
        return value
    if value.keys() == {"amount", "currency"} and re.fullmatch(r"-?\d+(\.\d+)?", str(value["amount"])):
        return TemplateMoney(str(value["amount"]), value["currency"])
    return (_Address if value.keys() == set(PARTS) else dict)({key: _for_template(it) for key, it in value.items()})


def _from_template(value: Any) -> JsonValue:
    if isinstance(value, TemplateMoney):
        return {"amount": str(value.amount), "currency": value.currency}
    if isinstance(value, dict):
        return {str(key): _from_template(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [_from_template(inner) for inner in value]
    if isinstance(value, TemplateYesNo):
        return bool(value)
    if isinstance(value, int | float):
        return int(value) if isinstance(value, PickedValue) else value
    return None if value is None or isinstance(value, jinja2.Undefined) else str(value)


def _checked(source: str, names: Callable[[str], frozenset[str]], info: ValidationInfo | None) -> str:
    try:
        used = names(source)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"'{source}' is not valid Jinja: {error.message}") from None
    except RecursionError:
        raise ValueError("the expression is nested too deeply; simplify it") from None
    if info:
        for name in sorted(used):
            declared("value")(name, info)
    return source


def syntax_checked(template: str) -> str:
    return _checked(template, names_in, None)


def _check_template(template: str, info: ValidationInfo) -> str:
    return _checked(template, names_in, info)


def _check_item_template(template: str, info: ValidationInfo) -> str:
    return _checked(template, names_beside_item, info)


def _check_condition(condition: str, info: ValidationInfo) -> str:
    bare = re.sub(r"^\{\{([^{}]*)\}\}$", r"\1", condition.strip()).strip()
    return _checked(bare, names_in_condition, info)


Template = Annotated[str, AfterValidator(_check_template)]
ItemTemplate = Annotated[str, AfterValidator(_check_item_template)]
Condition = Annotated[str, AfterValidator(_check_condition)]
