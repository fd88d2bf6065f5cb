"""One YAML file: its data, where each part of that stands, and the mistakes found in it."""

from collections.abc import Callable
from pathlib import Path

from supportbot.config.steps import Place
from supportbot.config.yaml_text import YamlParser
from supportbot.errors import ConfigError

MAX_BYTES = 500_000


class YamlFile:
    def __init__(self, path: Path, keeps_types: Callable[[Place], bool] = lambda place: False) -> None:
        """Scalars are read as text, except at places that `keeps_types` accepts, where no model would convert them."""
        self.path, text = path, read_text(path, "move examples to a CSV with examples_from")
        self.data, self._lines, self.problems = YamlParser(path, text, keeps_types).parse()

    def report(self, place: Place, problem: str) -> None:
        self.problems.append((self.line_of(place), problem))

    def line_of(self, place: Place) -> int:
        """The line of `place`, or of the nearest enclosing place that the file has."""
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)


def read_text(path: Path, if_too_large: str, most: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > most:
            raise ConfigError(f"{path}:1: the file is over {most:,} bytes; {if_too_large}")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"{path}:1: the file can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path}:1: the file is not UTF-8 text; save it as UTF-8") from None
