"""The checks on what a model writes. They go by English phrases, so they catch the usual ways of saying a thing."""

import re

from supportbot.config.flows import Flows
from supportbot.conversation.events import Translated
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State
from supportbot.language.lexicon import Lexicon, any_of, plain

MAX_CHARACTERS = 4_000
_VALUE = re.compile(r"[\w.+-]+@[\w.-]*\w|https?://\S*\w|\d+", re.ASCII)


def check(text: str, state: State, flows: Flows) -> None:
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise Refused(f"write between 1 and {MAX_CHARACTERS:,} characters")
    lexicon = flows.lexicon
    for sentence in re.findall(r"[^.!?\n]+(?:\.\d[^.!?\n]*)*[.!?]?", text):
        words = plain(sentence)
        if lexicon.has(words, "offering"):
            continue
        _check_question(words, sentence.endswith("?"), state, flows)
        if not sentence.endswith("?") and not lexicon.has(words, "negations"):
            _check_claims(words, state, flows)


def translated(texts: list[str], state: State) -> Translated:
    """A translation keeps every number and address, and a confirmation keeps the engine's own wording beside it."""
    if len(texts) != len(state.replies) or not all(0 < len(text.strip()) <= MAX_CHARACTERS for text in texts):
        raise Refused("the translation does not have one text for each reply")
    for original, text in zip(state.replies, texts, strict=True):
        kept, had = (set(_VALUE.findall(each)) for each in (text, original))
        # A month or "six" may become a number, so only a new address or a long number counts as made up.
        if had - kept or any(len(value) > 2 for value in kept - had):
            raise Refused("the translation changes a number or an address")
    question = state.asked.question if state.asked else None
    confirmation = question.text if question and question.kind == "action" else None
    pairs = zip(state.replies, texts, strict=True)
    return Translated(texts=[f"{text}\n({original})" if original == confirmation else text for original, text in pairs])


def _check_question(words: str, is_question: bool, state: State, flows: Flows) -> None:
    lexicon = flows.lexicon
    asking = lexicon.pattern("asking_for").search(words)
    if not asking or not (is_question or "please" in words or lexicon.opens(words, "asking_for")):
        return
    # The longest label wins, so "new email address" is not taken for "email address".
    fields = {label: name for name in flows.fields for label in _labels(name, flows)}
    sought = " ".join(words[asking.end() :].split()[:6])
    for label in any_of(fields).findall(sought):
        if fields[label] in state.answered:
            raise Refused(f"this asks for {fields[label]}, which has been given or declined already")
    if lexicon.has(sought, "never_asked"):
        raise Refused("never ask for a password, a code or card details")


def _labels(name: str, flows: Flows) -> set[str]:
    return {plain(flows.label(name)), plain(name), plain(name).replace(" id", " number")}


def _check_claims(words: str, state: State, flows: Flows) -> None:
    lexicon = flows.lexicon
    if lexicon.has(words, "handing_over"):
        raise Refused("this speaks of a transfer; call start or escalate instead, and the engine announces it")
    actions = flows.specialists[state.owner].actions if state.owner in flows.specialists else {}
    writes = {name for name, action in actions.items() if not action.read_only}
    results = state.task.results if state.task else {}
    made = writes & results.keys()
    deeds = {*lexicon.words["deeds"], *(plain(name).split()[0] for name in writes)}
    for deed in sorted(_claimed(words, deeds, lexicon)):
        own = {name for name in writes if deed in plain(name)}
        # Records can show a thing to have happened too, as an invoice with the status "refunded" does.
        on_record = any(deed in plain(str(list(run.result.values()))) for run in results.values())
        if not ((own & made if own else made) or on_record or (deed == "verified" and state.verified)):
            raise Refused(f"this claims that something was or will be done ({deed}), but no action shows it")
    if lexicon.has(words, "done") and not results:
        raise Refused("this claims that something was done, but no action has run")


def _claimed(words: str, deeds: set[str], lexicon: Lexicon) -> set[str]:
    claim = lexicon.pattern("claims").pattern
    adverbs = r"(?: (?:now|just|already|successfully|also|gone ahead and|go ahead and))*"
    return {
        deed for deed in deeds if re.search(rf"{claim}{adverbs} {deed.removesuffix('e')}(?:e|\w?ed|\w?ing)?\b", words)
    }
