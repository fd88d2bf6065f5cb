"""Changes a setting in `bot.yaml`, keeping its comments."""

from pathlib import Path

from ruamel.yaml import YAML

from supportbot import paths
from supportbot.config.settings import Thresholds
from supportbot.errors import SupportbotError


def save_thresholds(folder: Path, thresholds: Thresholds) -> Path:
    if paths.is_installed(folder):
        raise SupportbotError("The bundled demo can't be changed. Give --flows a folder of your own.")
    path = next((p for p in folder.iterdir() if p.name.lower() in ("bot.yaml", "bot.yml")), folder / "bot.yaml")
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    draft = path.with_name(f".{path.name}.new")
    try:
        settings = (path.exists() and yaml.load(path.read_text(encoding="utf-8-sig"))) or {}
        settings["thresholds"] = thresholds.model_dump()
        yaml.dump(settings, draft)
        draft.replace(path)
    except OSError as error:
        raise SupportbotError(f"{path} can't be written: {error.strerror}.") from None
    return path
