"""Which words could make up a name, wherever they stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import regex

from supportbot.understanding.facts.message import Message
from supportbot.understanding.facts.vocabulary import Vocabulary

_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d'’-]{0,39}(?<!['’]s)")
_DRAWN_OUT = regex.compile(r"(\p{Ll})\1\1")  # "hmmm", "nooo"
_MOST_TOKENS = 10
_LONG_WORD = 7
_CODE_LENGTH = 9  # a block of capitals this long, after a full name, is a reference


class _Kind(Enum):
    AFFIX = auto()
    """A title, an initial or a particle: no name by itself."""
    RARE = auto()
    EVERYDAY = auto()
    REMARK = auto()


@dataclass(frozen=True)
class Run:
    """Consecutive words that could be a name."""

    start: int
    end: int
    words: int
    has_rare_word: bool
    has_remark: bool
    is_capitalised: bool
    is_closed: bool
    """Whether what follows starts something else, unlike "member" in "I'm Gold member"."""
    looks_english: bool


@lru_cache(maxsize=1)  # each name field asks about the same message
def runs_in(message: Message) -> dict[int, Run]:
    """The longest run that starts with each token, by that token's index."""
    kinds = [_kind(message, at) for at in range(len(message.tokens))]
    return {at: run for at, kind in enumerate(kinds) if kind and (run := _run_at(message, at, kinds))}


def _run_at(message: Message, first: int, kinds: Sequence[_Kind | None]) -> Run | None:
    vocabulary, tokens = message.vocabulary, message.tokens
    taken: dict[int, _Kind] = {}
    for at in range(first, min(first + _MOST_TOKENS, len(tokens))):
        if message.keys[at] == "." and taken.get(at - 1) is _Kind.AFFIX:
            continue
        kind = kinds[at]
        words = [tokens[index][0] for index, each in taken.items() if each is not _Kind.AFFIX]
        if kind is None or not _continues(message, at, kind, words, _Kind.RARE in taken.values()):
            break
        taken[at] = kind
    while taken and taken[last := max(taken)] is _Kind.AFFIX and not _may_end_a_name(message, last, len(taken)):
        del taken[last]
    if all(kind is _Kind.AFFIX for kind in taken.values()) and not _is_a_short_name(message, list(taken)):
        return None

    last = max(taken)
    return Run(
        start=tokens[first].start(),
        end=tokens[last].end(),
        words=len(taken),
        has_rare_word=_Kind.RARE in taken.values(),
        has_remark=any(
            kind is _Kind.REMARK or _looks_english(message.keys[at], vocabulary) for at, kind in taken.items()
        ),
        is_capitalised=all(
            _is_capitalised(tokens[at][0]) for at in taken if at == last or taken[at] is not _Kind.AFFIX
        ),
        is_closed=_is_closed(message, last),
        looks_english=any(tokens[at][0].islower() and _looks_english(message.keys[at], vocabulary) for at in taken),
    )


def _is_closed(message: Message, last: int) -> bool:
    following = message.after(message.tokens[last].end())
    return (
        not following
        or not following[0].isalpha()
        or message.tokens[last + 1][0].isupper() > message.tokens[last][0].isupper()
        or bool(message.vocabulary["name_followers"].opening(following))
    )


def _looks_english(word: str, vocabulary: Vocabulary) -> bool:
    return len(word) >= _LONG_WORD and word.endswith(tuple(vocabulary.words["name_unlikely_endings"]))


def _is_capitalised(word: str) -> bool:
    """In a way that tells: capitals throughout do not. "O'Neil" and "d'Arcy" count."""
    return not word.islower() and not word.isupper() and word.lower() != word


def _kind(message: Message, at: int) -> _Kind | None:
    vocabulary, word, typed = message.vocabulary, message.keys[at], message.tokens[at][0]
    if not _LETTERS.fullmatch(typed) or _DRAWN_OUT.search(typed):
        return None
    is_dotted = message.keys[at + 1 : at + 2] == (".",)
    is_initial = len(word) == 1 and typed.upper() != typed.lower() and (is_dotted or word not in vocabulary.grammar)
    if is_initial or word in vocabulary["name_titles"] or word in vocabulary["name_particles"]:
        return _Kind.AFFIX
    if word in vocabulary.grammar or word in vocabulary["value_fillers"]:
        return _Kind.REMARK if word in vocabulary["name_lookalikes"] else None
    if vocabulary.is_everyday(word):
        return _Kind.EVERYDAY
    parts = word.split("-")
    return _Kind.REMARK if vocabulary.is_remark(word) or all(map(vocabulary.is_remark, parts)) else _Kind.RARE


def _continues(message: Message, at: int, kind: _Kind, words: list[str], has_rare_word: bool) -> bool:
    typed = message.tokens[at][0]
    if kind is _Kind.REMARK:
        return _is_a_name_despite_itself(message, at, words, has_rare_word)
    if kind is _Kind.AFFIX or len(words) < 2 or not _is_capitalised(words[-1]):
        return True
    return not typed.islower() and not (typed.isupper() and len(typed) >= _CODE_LENGTH)


def _is_a_name_despite_itself(message: Message, at: int, words: list[str], has_rare_word: bool) -> bool:
    """As in "Li He", "An Nguyen" and "Anna Driver", where the neighbours vouch for a very common word."""
    is_capitalised = _is_capitalised(message.tokens[at][0])
    is_lookalike = message.keys[at] in message.vocabulary["name_lookalikes"]
    following = message.tokens[at + 1][0] if at + 1 < len(message.tokens) else ""
    if len(words) == 1 and has_rare_word and _is_closed(message, at):
        is_a_label = following in (":", "#") or following[:1].isdecimal()
        matches_in_case = is_capitalised == _is_capitalised(words[-1])
        return matches_in_case and not is_a_label and (is_capitalised or (is_lookalike and not following.isalpha()))
    if is_lookalike and is_capitalised and _is_capitalised(following):
        return _kind(message, at + 1) not in (None, _Kind.REMARK)
    return False


def _may_end_a_name(message: Message, at: int, length: int) -> bool:
    """An initial may, and so may a word that is only sometimes a particle: "Minh Le"."""
    typed = message.tokens[at][0]
    if message.keys[at] in message.vocabulary["name_titles"] or message.keys[at] in message.vocabulary.grammar:
        return False
    return len(typed) > 1 or (length > 1 and (typed.isupper() or not message.clause_after(message.tokens[at].end())))


def _is_a_short_name(message: Message, indexes: list[int]) -> bool:
    """Whether particles stand for a name by themselves, as "Ben" and "Van Le" do."""
    return any(message.keys[at] in message.vocabulary["name_particles"] for at in indexes)
