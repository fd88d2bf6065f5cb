"""The graph that steps form, with each routine written out where it is called."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from supportbot.config.steps import CallStep, ForEachStep, Place, Step, Steps

MAX_STEPS = 1_000
MAX_NESTING = 30
Routines = Mapping[str, Steps]
_UNSET = -1


class LinkError(Exception):
    """The steps can't be flattened, as when a routine calls itself."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


@dataclass(frozen=True)
class StepNode:
    """A step and the positions that it can lead to. A position past the last node is the end.

    The last step in a loop leads back to the loop's own node, whose `otherwise` is the way out.
    """

    step: Step
    place: Place
    then: int
    otherwise: int
    inside: range
    """The positions of the steps within it."""


def link(steps: Steps, place: Place, routines: Routines) -> tuple[StepNode, ...]:
    """Flattens nested steps in reading order, so that a task's progress is one number."""
    nodes: list[StepNode] = []
    _write_out(steps, place, routines, nodes, ())
    return tuple(_joined(nodes, range(len(nodes)), after=len(nodes)))


def _write_out(steps: Steps, place: Place, routines: Routines, nodes: list[StepNode], within: tuple[Step, ...]) -> None:
    """Appends the nodes. Until `_joined` has run, `then` and `otherwise` hold where a step's two branches start."""
    for index, step in enumerate(steps):
        here, position = (*place, index), len(nodes)
        _check(step, here, position, within)
        nodes.append(StepNode(step, here, _UNSET, _UNSET, range(0)))
        branches = [((*here, key), inner) for key, inner in step.branches]
        if isinstance(step, CallStep):
            branches[0] = ("routines", step.call), routines[step.call]
        starts = []
        for inner_place, inner in branches:
            starts.append(len(nodes))
            _write_out(inner, inner_place, routines, nodes, (*within, step))
        nodes[position] = StepNode(step, here, starts[0], starts[1], range(position + 1, len(nodes)))


def _check(step: Step, place: Place, position: int, within: tuple[Step, ...]) -> None:
    calls = [each.call for each in within if isinstance(each, CallStep)]
    if isinstance(step, CallStep) and step.call in calls:
        circle = " → ".join([*calls[calls.index(step.call) :], step.call])
        raise LinkError(place, f"'{step.call}' calls itself ({circle}); to repeat steps, use for_each")
    if isinstance(step, ForEachStep) and any(getattr(each, "for_each", None) == step.for_each for each in within):
        raise LinkError(place, f"a loop around this one already uses '{step.for_each}'; give this one another field")
    if position >= MAX_STEPS:
        raise LinkError(place, f"with its routines written out, this has over {MAX_STEPS:,} steps; split it up")
    if len(within) > MAX_NESTING:
        raise LinkError(place, f"steps and routines are nested over {MAX_NESTING} deep here; flatten them")


def _joined(nodes: list[StepNode], block: range, after: int) -> Iterator[StepNode]:
    """Points each node of `block` at the steps that follow it. The block's last step leads to `after`."""
    position = block.start
    while position < block.stop:
        node = nodes[position]
        good, bad = range(node.then, node.otherwise), range(node.otherwise, node.inside.stop)
        following = node.inside.stop if node.inside.stop < block.stop else after
        yield replace(node, then=good.start if good else following, otherwise=bad.start if bad else following)
        yield from _joined(nodes, good, position if isinstance(node.step, ForEachStep) else following)
        yield from _joined(nodes, bad, following)
        position = node.inside.stop
