"""Starts a flows folder, and adds a specialist to one. No file is ever overwritten."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template

from supportbot.authoring.reference import FILES, schema_of
from supportbot.config.base import RESERVED
from supportbot.errors import SupportbotError
from supportbot.system import paths

_TEMPLATES = Path(__file__).with_name("templates")


def init(folder: Path, *, blank: bool) -> None:
    with _writing(folder):
        if folder.exists() and (other := next((p for p in folder.iterdir() if not p.name.startswith(".")), None)):
            raise SupportbotError(f"{folder} is not empty (it has {other.name}), so nothing was written. Name another.")
        if blank:
            folder.mkdir(parents=True, exist_ok=True)
            # The company is named after the folder, since two bots of one name would share their stored conversations.
            place = folder.resolve()
            company = re.sub(r"[\W_]+", " ", place.parent.name if place.name == "flows" else place.name).title()
            _write(folder / "bot.yaml", "bot.yaml", company=json.dumps(company, ensure_ascii=False))
        else:
            for source, copy in (
                (paths.DEMO_FLOWS, folder),
                (paths.DEMO_DATA / "conversations", folder / "conversations"),
            ):
                shutil.copytree(source, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
            for path in folder.glob("*.yaml"):
                kind = path.stem if path.stem in FILES else "specialist"
                link = f"# yaml-language-server: $schema=.schema/{kind}.json\n"
                path.write_text(link + path.read_text(encoding="utf-8"), encoding="utf-8")
        _write_schemas(folder)


def new_specialist(name: str, folder: Path) -> Path:
    name = "_".join(name.lower().removesuffix(".yaml").replace("-", " ").split())
    if not re.fullmatch(r"[a-z]\w{0,49}", name) or name in {*RESERVED, "bot"}:
        raise SupportbotError(f"'{name}' can't name a specialist. Use a word of your own, such as shipping.")
    if not folder.is_dir() or paths.is_installed(folder):
        raise SupportbotError(f"There is no flows folder of your own at {folder}. Start one with `supportbot init`.")
    path = folder / f"{name}.yaml"
    if existing := next((p for p in folder.iterdir() if p.name.lower() in (path.name, f"{name}.yml")), None):
        raise SupportbotError(f"{existing} exists already, so nothing was written.")
    with _writing(folder):
        _write(path, "specialist.yaml", field=name, topic=name.replace("_", " "))
        _write_schemas(folder)
    return path


def _write(path: Path, template: str, **values: str) -> None:
    text = Template((_TEMPLATES / template).read_text(encoding="utf-8")).safe_substitute(values)
    path.write_text(text, encoding="utf-8")


def _write_schemas(folder: Path) -> None:
    (folder / ".schema").mkdir(exist_ok=True)
    for kind in FILES:
        if not (path := folder / ".schema" / f"{kind}.json").exists():
            path.write_text(json.dumps(schema_of(kind), indent=2), encoding="utf-8")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SupportbotError(f"{folder} can't be written: {error.strerror or error}.") from None
