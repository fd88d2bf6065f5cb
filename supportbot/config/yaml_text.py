"""YAML as plain data and line numbers. Every scalar stays text, so `no` and `007` mean what they say."""

import json
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, ReusedAnchorWarning, YAMLError

from supportbot.config.steps import Place
from supportbot.errors import ConfigError

MAX_DEPTH = 40
MAX_VALUES = 100_000
MAX_EXPANDED_CHARACTERS = 5_000_000


class YamlParser:
    def __init__(self, path: Path, text: str, keeps_types: Callable[[Place], bool]) -> None:
        self._path, self._text, self._keeps_types = path, text, keeps_types
        self._problems: list[tuple[int, str]] = []
        self._lines: dict[Place, int] = {}
        self._values = self._characters = 0

    def parse(self) -> tuple[Any, dict[Place, int], list[tuple[int, str]]]:
        """The data, the line of each place in it, and the problems that did not stop the reading."""
        root = self._compose(self._text)
        return None if root is None else self._plain(root, ()), self._lines, self._problems

    def _fatal(self, line: int, problem: str) -> ConfigError:
        return ConfigError(f"{self._path}:{line}: {problem}")

    def _compose(self, text: str) -> Node | None:
        yaml = YAML(typ="safe", pure=True)
        yaml.max_depth = MAX_DEPTH
        try:
            with warnings.catch_warnings(action="ignore", category=ReusedAnchorWarning):  # YAML allows reusing one.
                root: Node | None = yaml.compose(text)
        except MaxDepthExceededError as error:
            raise self._fatal(error.problem_mark.line + 1, f"nested over {MAX_DEPTH} deep; flatten it") from None
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            line = text.split("\n")[mark.line]
            advice = "indent with spaces, not tabs" if "\t" in line else "check the indentation, and quote the text"
            if "escape" in str(error.problem):
                advice = "put text that has a backslash in single quotes"
            raise self._fatal(mark.line + 1, f"not valid YAML ({error.problem}); {advice}") from None
        except YAMLError as error:
            raise self._fatal(1, f"not valid YAML ({str(error).splitlines()[0]}); save it as UTF-8 text") from None
        except (ValueError, OverflowError, AssertionError) as error:  # ruamel raises these with no line number.
            raise self._fatal(1, f"not valid YAML ({error}); check any %YAML line and \\U escape") from None
        return root

    def _plain(self, node: Node, place: Place) -> Any:
        line = self._lines.setdefault(place, node.start_mark.line + 1)
        self._values += 1
        self._characters += len(node.value)
        if self._values > MAX_VALUES or self._characters > MAX_EXPANDED_CHARACTERS or len(place) > MAX_DEPTH:
            raise self._fatal(line, f"with its aliases expanded it is over {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if isinstance(node, SequenceNode):
            return [self._plain(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(node, place)
        if (
            isinstance(node, ScalarNode)
            and node.style is None
            and re.match(r" +#\d", self._text[node.end_mark.index : node.end_mark.index + 20])
        ):
            self._problems.append((line, "YAML takes everything from the # on as a comment; put the text in quotes"))
        kind = str(node.tag).rpartition(":")[2]
        if kind in ("int", "float", "bool") and self._keeps_types(place):
            with suppress(ValueError):
                return json.loads(node.value.lower())
        return None if kind == "null" else node.value

    def _mapping(self, node: MappingNode, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key.value, str):
                raise self._fatal(line, "text that starts with {{ must be in quotes")
            if key.value in mapping:
                first = self._lines[*place, key.value]
                self._problems.append((line, f"'{key.value}' is already given on line {first}; remove or rename one"))
                continue
            self._lines[*place, key.value] = line
            mapping[key.value] = self._plain(value, (*place, key.value))
        merged = mapping.pop("<<", [])
        for shared in merged if isinstance(merged, list) else [merged]:
            if not isinstance(shared, dict):
                raise self._fatal(self._lines[*place, "<<"], "'<<' merges keys; give it an alias of a mapping")
            mapping = shared | mapping
        return mapping
