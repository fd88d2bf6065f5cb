"""Changes a YAML file as text, so that all the rest of it stays as it was written, comments too."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import JsonValue
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from supportbot.config.settings import Thresholds
from supportbot.errors import SupportbotError
from supportbot.system import paths

_PLAIN = re.compile(r"(?!(?i:yes|no|on|off|y|n|true|false|null)$)[^\W\d_][\w .?!'’/-]*(?<! )")


def file_of(folder: Path, name: str) -> Path:
    own = (path for path in folder.iterdir() if path.name.lower() in (f"{name}.yaml", f"{name}.yml"))
    return next(own, folder / f"{name}.yaml")


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.exists() else ""


def save(folder: Path, texts: Mapping[Path, str]) -> None:
    if paths.is_installed(folder):
        raise SupportbotError("The bundled demo can't be changed. Give --flows a folder of your own.")
    for path, text in texts.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            ending = "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"
            (draft := path.with_name(f".{path.name}.new")).write_text(text, encoding="utf-8", newline=ending)
            draft.replace(path.resolve())
        except OSError as error:
            raise SupportbotError(f"{path} can't be written: {error.strerror}.") from None


def save_thresholds(folder: Path, thresholds: Thresholds) -> Path:
    text = text_of(path := file_of(folder, "bot"))
    for name, value in thresholds.model_dump().items():
        text = with_value(text, ("thresholds", name), value)
    save(folder, {path: text})
    return path


def with_value(text: str, place: Sequence[str], value: JsonValue) -> str:
    """Sets `place`, making any missing keys. A list is added to what is there, and any other value replaces it."""
    text, node = f"{text.rstrip()}\n" if text.strip() else "", YAML().compose(text)
    key: Node | None = None
    for depth, name in enumerate(place):
        rest = value
        for inner in reversed(place[depth:]):
            rest = {inner: rest}
        if not isinstance(node, MappingNode):
            return _replaced(text, key, node, rest) if key else text + as_block(rest, 0)
        if not (found := [pair for pair in node.value if pair[0].value == name]):
            return _extended(text, node, rest)
        key, node = found[0]
    if isinstance(node, SequenceNode):
        return _extended(text, node, value)
    assert key
    return _replaced(text, key, node, [node.value, *value] if isinstance(value, list) and node.value else value)


def as_block(value: JsonValue, indent: int) -> str:
    pad = " " * indent
    if isinstance(value, list):
        return "".join(f"{pad}- {as_block(item, indent + 2).lstrip()}" for item in value)
    if isinstance(value, dict):
        gaps = {key: "\n" if isinstance(it, dict | list) else " " for key, it in value.items()}
        return "".join(f"{pad}{_scalar(key)}:{gaps[key]}{as_block(it, indent + 2)}" for key, it in value.items())
    return f"{_scalar(value)}\n"


def _scalar(value: JsonValue) -> str:
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def _extended(text: str, node: Node, more: JsonValue) -> str:
    if node.flow_style:  # type: ignore[attr-defined]
        at = _end_of(node.value[-1]) if node.value else node.end_mark.index - 1
        return f"{text[:at]}{', ' * bool(node.value)}{json.dumps(more, ensure_ascii=False)[1:-1]}{text[at:]}"
    first = node.value[0][0] if isinstance(node, MappingNode) else node.value[0]
    line = text[text.rfind("\n", 0, first.start_mark.index) + 1 : first.start_mark.index]
    at = text.index("\n", len(text[: _end_of(node)].rstrip())) + 1
    return text[:at] + as_block(more, len(line) - len(line.lstrip())) + text[at:]


def _replaced(text: str, key: Node, node: Node, value: JsonValue) -> str:
    start = text.index(":", key.end_mark.index) + 1
    is_empty = isinstance(node, ScalarNode) and not node.value and not node.style
    return f"{text[:start]} {json.dumps(value, ensure_ascii=False)}{text[start if is_empty else node.end_mark.index :]}"


def _end_of(node: Node | tuple[Node, Node]) -> int:
    """Where the node's last value ends. A block's own end mark lies after the comments on whatever follows it."""
    if isinstance(node, tuple):
        return max(_end_of(node[0]), _end_of(node[1]) if node[1].value else 0)
    is_block = isinstance(node, MappingNode | SequenceNode) and not node.flow_style
    return max(map(_end_of, node.value)) if is_block else int(node.end_mark.index)
