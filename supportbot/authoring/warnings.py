"""The warnings that `check` and `doctor` both give."""

from supportbot.authoring.rivals import rival_examples
from supportbot.config.flows import Flows
from supportbot.engine.guide import leftover_demo_warning
from supportbot.formats.text import printable


def warning_lines(flows: Flows) -> list[str]:
    found = [leftover_demo_warning(flows), *flows.warnings, *flows.notices, *rival_examples(flows)]
    return [printable(warning.replace(": ", ": warning: ", 1)) for warning in found if warning]
