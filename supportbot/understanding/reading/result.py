"""What a message was understood to say."""

from dataclasses import dataclass, field

from supportbot.config.articles import Passage
from supportbot.config.flows import Target
from supportbot.understanding.facts import Found
from supportbot.understanding.reading.requests import Request


@dataclass
class Reading:
    facts: list[Found] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    """Fields whose known value the customer says is not the one, without giving another."""
    invalid: list[str] = field(default_factory=list)
    """Fields for which they tried to give a value that is not valid."""
    declined: list[str] = field(default_factory=list)
    further: list[list[Found]] = field(default_factory=list)
    """The second, third and later values of per-task fields. Each set calls for a task of its own."""

    requests: list[Request] = field(default_factory=list)
    """The clear ones, in the order given."""
    unclear: Request | None = None
    """The best reading when there is none."""
    candidates: tuple[Target, ...] = ()
    """What they may mean, when no request is clear."""
    passages: list[Passage] = field(default_factory=list)
    """The parts of help articles that answer its questions."""
    yes: bool | None = None
    adds_to_yes: bool = False
    """It goes "yes, and ..." at a confirmation. Even if that is too unclear to act on, the rest waits its turn."""
    choice: tuple[Target, ...] | None = None
    """What they picked from the options offered; empty for none of them."""

    talk: set[str] = field(default_factory=set)
    """The kinds of small talk, as in `language/en/examples.toml`."""
    unexplained: bool = False
    """Some of it is neither small talk nor a clear request."""
    explicit: bool = False
    """It is worded as a request, although none is clear."""
    another: bool = False
    """They mean another order, invoice or the like than the one so far."""
    for_another: bool = False
    """It speaks of what is someone else's, such as "my wife's plan"."""
    additional: bool = False
    """What they ask for comes on top of the task in hand."""
