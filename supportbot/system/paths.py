"""Where supportbot keeps and finds its files."""

import os
import re
from pathlib import Path

import platformdirs

from supportbot.errors import SupportbotError

PathLike = str | os.PathLike[str]

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries flows/ and data/ inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
DEMO_FLOWS = _BUNDLE / "flows"
DEMO_DATA = _BUNDLE / "data"


def home() -> Path:
    """The folder for the database and the demo's files."""
    return Path(os.environ.get("SUPPORTBOT_HOME") or platformdirs.user_data_dir("supportbot")).expanduser()


def cache() -> Path:
    """The folder for what can be made again: the encoder and fitted classifiers."""
    return Path(platformdirs.user_cache_dir("supportbot"))


def is_installed(path: Path) -> bool:
    """Whether a file came with the package, and so is not the user's to edit."""
    return path.resolve().is_relative_to(_PACKAGE)


def flows(given: PathLike | None) -> Path:
    return Path(given) if given else Path("flows") if Path("flows").is_dir() else DEMO_FLOWS


def database(given: PathLike | None) -> Path | str:
    """A SQLite file, or a PostgreSQL URL."""
    given = given or os.environ.get("SUPPORTBOT_DB")
    if isinstance(given, str) and given.startswith(("postgresql://", "postgres://")):
        return given
    if re.search(r"://|^postgres(ql)?:|(^|\s)(host|dbname|password)\s*=", str(given)):
        # The error does not quote what was given, which may hold a password.
        raise SupportbotError("Give the database as the path of a SQLite file, or a URL that starts postgresql://.")
    # The path is resolved, so that two names for one file lead to the same locks.
    return Path(given or home() / "supportbot.db").expanduser().resolve()
