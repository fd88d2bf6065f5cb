"""What can be told from a template without rendering it."""

from collections.abc import Iterator
from functools import cache

import jinja2
from jinja2 import meta, nodes

FILTERS = ("money",)
"""The filters that templates have besides Jinja's own."""
_PARSER = jinja2.Environment()
_PARSER.filters.update(dict.fromkeys(FILTERS, str))


def as_template(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


@cache
def names_in(template: str) -> frozenset[str]:
    return frozenset(meta.find_undeclared_variables(_parsed(template))) if "{" in template else frozenset()


def names_in_condition(condition: str) -> frozenset[str]:
    return names_in(as_template(condition))


def names_beside_item(template: str) -> frozenset[str]:
    return names_in(template) - {"item"}


def printed_in(template: str) -> frozenset[str]:
    """The names that a template always prints, and so can't do without."""
    shown = [node for output in _parsed(template).body if isinstance(output, nodes.Output) for node in output.nodes]
    return frozenset(name for node in shown for name in _root(node))


def values_in(template: str) -> set[str]:
    """Each `name` and `name.key` that a template uses."""
    parsed = _parsed(template)
    return {*names_in(template), *(_dotted(node) for node in parsed.find_all(nodes.Getattr))}


def always_shown_in(template: str) -> set[str]:
    """The expressions that a template always prints, with any filters and sums, worded for an error message."""
    shown = [node for output in _parsed(template).body if isinstance(output, nodes.Output) for node in output.nodes]
    plain = (node for node in shown if not isinstance(node, nodes.TemplateData | nodes.CondExpr | nodes.Concat))
    return {f"the printing of {_dotted(node) or node}" for node in plain}


def wording_of(template: str) -> str:
    """A template's literal text, including the strings within its expressions."""
    parts = _parsed(template).find_all((nodes.TemplateData, nodes.Const))
    texts = (getattr(part, "data", None) or getattr(part, "value", None) for part in parts)
    return " ".join(text for text in texts if isinstance(text, str))


def keys_in(template: str) -> set[tuple[str, str]]:
    """Each `name.key` in a template, as a pair."""
    found = _parsed(template).find_all(nodes.Getattr)
    return {(node.node.name, node.attr) for node in found if isinstance(node.node, nodes.Name)}


def guarded_by(condition: str) -> tuple[set[str], set[str]]:
    """The names that have a value if the condition is true, and those that do if it is false."""
    return _guarded(next(_parsed(as_template(condition)).find_all(nodes.Output)).nodes[0])


def compared_in(template: str) -> Iterator[tuple[str, str]]:
    """Each `name` or `name.key` that a template compares with a string, and that string."""
    for comparison in _parsed(template).find_all(nodes.Compare):
        left, (right, *_) = comparison.expr, comparison.ops
        if right.op in ("eq", "ne"):
            pairs = [(left, right.expr), (right.expr, left)]
        elif isinstance(right.expr, nodes.List | nodes.Tuple):
            pairs = [(left, item) for item in right.expr.items]
        else:
            continue
        for value, other in pairs:
            if isinstance(other, nodes.Const) and isinstance(other.value, str) and other.value:
                yield _dotted(value), other.value


def _guarded(node: nodes.Node) -> tuple[set[str], set[str]]:
    match node:
        case nodes.Not():
            if_true, if_false = _guarded(node.node)
            return if_false, if_true
        case nodes.And() | nodes.Or():
            left, right = _guarded(node.left), _guarded(node.right)
            if isinstance(node, nodes.And):
                return left[0] | right[0], left[1] & right[1]
            return left[0] & right[0], left[1] | right[1]
        case nodes.Test(name="defined" | "undefined"):
            return (_root(node.node), set()) if node.name == "defined" else (set(), _root(node.node))
        case nodes.Compare(ops=[nodes.Operand(expr=nodes.Const(value=value), op=op)]) if value is not None:
            return (set(), _root(node.expr)) if op == "ne" else (_root(node.expr), set())
    return _root(node), set()


def _root(node: nodes.Node) -> set[str]:
    while isinstance(node, nodes.Getattr | nodes.Getitem):
        node = node.node
    return {node.name} if isinstance(node, nodes.Name) else set()


def _dotted(node: nodes.Node) -> str:
    if isinstance(node, nodes.Getattr):
        return f"{_dotted(node.node)}.{node.attr}"
    return node.name if isinstance(node, nodes.Name) else ""


@cache
def _parsed(template: str) -> nodes.Template:
    return _PARSER.parse(template)
