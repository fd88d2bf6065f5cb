"""onnxruntime has no wheel for musl, as on Alpine. Built there, the bot does without it and goes by wording alone."""

import sysconfig
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        is_musl = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
        listed = self.config["dependencies"]
        metadata["dependencies"] = [each for each in listed if not (is_musl and each.startswith("onnxruntime"))]
