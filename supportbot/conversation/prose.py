"""The checks on what a model writes. They go by English phrases, so they catch the usual ways of saying a thing."""

import re
from collections.abc import Sequence

from supportbot.config.flows import Flows
from supportbot.conversation import advice
from supportbot.conversation.events import Said, Translated
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State
from supportbot.language.lexicon import Lexicon, any_of, plain

MAX_CHARACTERS = 4_000
_WORDS_SOUGHT = 6  # after "what is" or "tell me"
_VALUE = re.compile(r"[\w.+-]+@[\w.-]*\w|https?://\S*\w|\d+", re.ASCII)
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w))+[.!?]*")
_CLAUSE_END = re.compile(r"[,;:—–]| - |\b(?:but|so|if|and(?= (?:I|we|your|it)\b))\b", re.IGNORECASE)


def checked(text: str, sources: Sequence[str], state: State, flows: Flows) -> Said:
    """`sources` are the passages of help articles that the model has been shown."""
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise Refused(f"write between 1 and {MAX_CHARACTERS:,} characters")
    lexicon, awaits = flows.lexicon, False
    for sentence in _SENTENCE.findall(text):
        is_question = sentence.endswith("?")
        awaits |= is_question or lexicon.has(plain(sentence), "prompting")
        clauses = [plain(clause) for clause in _CLAUSE_END.split(sentence)]
        for words in filter(None, clauses):
            _check_question(words, is_question, state, flows)
            if not (is_question and words == clauses[-1]):
                _check_claims(words, sources, state, flows)
    has_steps = state.task is not None and flows.has_steps(state.task.target)
    question = state.question("open")
    if awaits and (has_steps or (question and question.kind == "action")):
        raise Refused("ask nothing now: the engine is about to put its own question, and a yes must be to that alone")
    return Said(agent=state.owner, text=text, awaits_answer=awaits)


def check_quotes(text: str, state: State, flows: Flows) -> None:
    """The company's own wording needs no check, but what it shows of a model's advice does."""
    for sentence in (sentence for each in advice.texts(state) for sentence in _SENTENCE.findall(each)):
        if plain(sentence) and plain(sentence) in plain(text):
            checked(sentence, (), state, flows)


def without_closer(text: str, lexicon: Lexicon) -> str:
    """Drops a last "Anything else?", which the engine adds where it is due."""
    *_, last = ["", *_SENTENCE.findall(text)]
    return text.removesuffix(last).strip() or text if lexicon.has(plain(last), "closers") else text


def translated(texts: list[str], state: State) -> Translated:
    """A translation keeps every number and address, and a confirmation keeps the engine's own wording beside it."""
    if len(texts) != len(state.turn.replies) or not all(0 < len(text.strip()) <= MAX_CHARACTERS for text in texts):
        raise Refused("the translation does not have one text for each reply")
    for original, text in zip(state.turn.replies, texts, strict=True):
        kept, had = (set(_VALUE.findall(each)) for each in (text, original))
        # A month or "six" may become a number, so only a new address or a long number counts as made up.
        if had - kept or any(len(value) > 2 for value in kept - had):
            raise Refused("the translation changes a number or an address")
    question = state.question("asked")
    confirmation = question.text if question and question.kind == "action" else None
    pairs = zip(state.turn.replies, texts, strict=True)
    return Translated(texts=[f"{text}\n({original})" if original == confirmation else text for original, text in pairs])


def _check_question(words: str, is_question: bool, state: State, flows: Flows) -> None:
    lexicon = flows.lexicon
    asking = lexicon.find(words, "asking_for")
    if not asking or lexicon.has(words, "offering", "negations", "elsewhere"):
        return
    if not (is_question or lexicon.opens(words, "asking_for")):
        return
    # The longest label wins, so "new email address" is not taken for "email address".
    fields = {label: name for name in flows.fields for label in _labels(name, flows)}
    sought = " ".join(asking.after.split()[:_WORDS_SOUGHT])
    for label in any_of(fields).findall(sought):
        if fields[label] in state.answered:
            raise Refused(f"this asks for {fields[label]}, which has been given or declined already")
    if lexicon.has(sought, "never_asked"):
        raise Refused("never ask for a password, a code or card details")


def _labels(name: str, flows: Flows) -> set[str]:
    return {plain(flows.label(name)), plain(name), plain(name).replace(" id", " number")}


def _check_claims(words: str, sources: Sequence[str], state: State, flows: Flows) -> None:
    lexicon = flows.lexicon
    # An offer or a denial covers what it stands before, as in "I can transfer you" and "I haven't refunded it".
    words = lexicon.without(words, "affirming")
    words = covered.before if (covered := lexicon.find(words, "offering", "negations")) else words
    if lexicon.has(words, "handing_over"):
        raise Refused("this speaks of a transfer; call start or escalate instead, and the engine announces it")
    actions = flows.specialists[state.owner].actions if state.owner in flows.specialists else {}
    writes = {name for name, action in actions.items() if not action.read_only}
    made = writes & set(state.deeds)
    # Records and articles can show a thing to be so too, as an invoice with the status "refunded" does.
    record = plain(" ".join([*sources, *map(str, advice.records(state))]))
    is_own_deed = lexicon.has(words, "own_claims")
    for deed in sorted(
        _claimed(words, {*lexicon.words["deeds"], *(plain(name).split()[0] for name in writes)}, lexicon)
    ):
        own = {name for name in writes if deed in plain(name)}
        on_record = not is_own_deed and re.search(rf"\b{deed.removesuffix('e')}(?:\w?ed|\b)", record)
        if not ((own & made if own else made) or on_record or (deed == "verified" and state.verified)):
            raise Refused(f"this claims that something was or will be done ({deed}), but no action shows it")
    if lexicon.has(words, "done") and not made:
        raise Refused("this claims that something was done, but no action has changed anything")


def _claimed(words: str, deeds: set[str], lexicon: Lexicon) -> set[str]:
    claim = lexicon.pattern("claims", "own_claims")
    adverbs = r"(?: (?:now|just|already|successfully|also|gone ahead and|go ahead and))*"
    return {
        deed for deed in deeds if re.search(rf"{claim}{adverbs} {deed.removesuffix('e')}(?:e|\w?ed|\w?ing)?\b", words)
    }
