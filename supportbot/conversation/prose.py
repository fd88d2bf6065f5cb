"""The checks on what a model writes. They go by English phrases, so they catch the usual ways of saying a thing."""

import re
from collections.abc import Sequence

from supportbot.config.flows import Flows
from supportbot.conversation import advice, amounts
from supportbot.conversation.arguments import actions_of_owner
from supportbot.conversation.events import Said, Translated
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State
from supportbot.language.lexicon import Lexicon, any_of, plain

MAX_CHARACTERS = 4_000
_WORDS_SOUGHT = 6  # So many words after "what is" or "tell me" are searched for a field's label.
_SHARED_WITH_A_POLICY, _LETTERS_IN_A_STEM = 0.6, 5
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]*\w|https?://\S*\w", re.ASCII)
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w))+[.!?]*")
_CLAUSE_END = re.compile(r"[,;:—–]| - |\b(?:but|so|if|and(?= (?:I|we|your|it)\b))\b", re.IGNORECASE)


def checked(text: str, sources: Sequence[str], state: State, flows: Flows) -> Said:
    """`sources` are the passages of help articles that the model has been shown."""
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise Refused(f"write between 1 and {MAX_CHARACTERS:,} characters")
    awaits = _check_sentences(text, sources, state, flows)
    amounts.check(text, [*sources, flows.instructions_of(state.owner)], state, flows)
    return Said(agent=state.owner, text=text, by_a_model=True, awaits_answer=awaits)


def _check_sentences(text: str, sources: Sequence[str], state: State, flows: Flows) -> bool:
    """Returns whether the text waits for an answer."""
    lexicon, awaits = flows.lexicon, False
    policies = {each: _stems(each, lexicon) for each in _SENTENCE.findall(flows.instructions_of(state.owner))}
    for sentence in _SENTENCE.findall(text):
        is_question = sentence.endswith("?")
        awaits |= is_question or lexicon.has(plain(sentence), "prompting")
        clauses, own = [plain(clause) for clause in _CLAUSE_END.split(sentence)], _stems(sentence, lexicon)
        # A policy, a proposal and an "if" say what would happen, and promise nothing.
        least = max(_SHARED_WITH_A_POLICY * len(own), 2)
        restated = [policy for policy, stems in policies.items() if len(own & stems) >= least]
        is_supposed = bool(restated) or lexicon.has(plain(sentence), "supposing")
        for words in filter(None, clauses):
            _check_question(words, is_question, state, flows)
            is_supposed |= is_question and lexicon.starts(words, "question_openers", "offering")
            if not (is_question and words == clauses[-1]):
                claimed = lexicon.without(words, "promises") if is_supposed else words
                _check_claims(claimed, sources, plain(" ".join(restated)), state, flows)
    has_steps = state.task is not None and flows.has_steps(state.task.target)
    question = state.question("open")
    if awaits and (has_steps or (question and question.kind == "action")):
        raise Refused("ask nothing now: the engine is about to put its own question, and a yes must be to that alone")
    return awaits


def _stems(sentence: str, lexicon: Lexicon) -> set[str]:
    return {word[:_LETTERS_IN_A_STEM] for word in lexicon.substance(plain(sentence)).split()}


def check_quotes(text: str, state: State, flows: Flows) -> None:
    """The company's own wording needs no check, but what it shows of a model's advice does."""
    for sentence in (sentence for each in advice.texts(state) for sentence in _SENTENCE.findall(each)):
        if plain(sentence) and plain(sentence) in plain(text):
            _check_sentences(sentence, (), state, flows)


def without_closer(text: str, lexicon: Lexicon) -> str:
    """Drops a last "Anything else?", which the engine adds where it is due."""
    *_, last = ["", *_SENTENCE.findall(text)]
    return text.removesuffix(last).strip() or text if lexicon.has(plain(last), "closers") else text


def translated(texts: list[str], state: State) -> Translated:
    """A translation keeps every number and address, and a confirmation keeps the engine's own wording beside it."""
    if len(texts) != len(state.turn.replies) or not all(0 < len(text.strip()) <= MAX_CHARACTERS for text in texts):
        raise Refused("the translation does not have one text for each reply")
    for original, text in zip(state.turn.replies, texts, strict=True):
        if set(_ADDRESS.findall(text)) != set(_ADDRESS.findall(original)) or not amounts.translation_keeps_numbers(
            original, text
        ):
            raise Refused("the translation changes a number or an address")
    question = state.question("asked")
    confirmation = question.text if question and question.kind == "action" else None
    pairs = zip(state.turn.replies, texts, strict=True)
    return Translated(
        texts=[f"{text}\n({original})" if text != original == confirmation else text for original, text in pairs]
    )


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


def _check_claims(words: str, sources: Sequence[str], policy: str, state: State, flows: Flows) -> None:
    """Refuses a clause that says that something has been done, unless a write or a record shows it."""
    lexicon = flows.lexicon
    # An offer or a denial covers what it stands before, as in "I can transfer you" and "I haven't refunded it".
    words = lexicon.without(words, "affirming")
    words = covered.before if (covered := lexicon.find(words, "offering", "negations")) else words
    if lexicon.has(words, "handing_over"):
        raise Refused("this speaks of a transfer; call start or escalate instead, and the engine announces it")
    actions = actions_of_owner(state, flows)
    writes = {name for name, action in actions.items() if not action.read_only}
    made = writes & set(state.deeds)
    # Records and articles can show a thing to be so too, as an invoice with the status "refunded" does.
    record = plain(" ".join([*sources, *map(str, advice.records(state, flows))]))
    is_own_deed = lexicon.has(words, "own_claims")
    deeds = {*lexicon.words["deeds"], *(plain(name).split()[0] for name in writes)}
    for deed in sorted(deed for deed, claim in _claimed(words, deeds, lexicon).items() if claim not in policy):
        own = {name for name in writes if deed in plain(name)}
        if not own:  # Any write may have "sent" or "changed" something, but only some move money.
            about = {it: plain(f"{it} {actions[it].description} {actions[it].confirm}") for it in writes}
            own = {it for it in writes if not lexicon.has(deed, "money_deeds") or lexicon.has(about[it], "money_deeds")}
        on_record = re.search(rf"\b{deed.removesuffix('e')}(?:\w?ed|\b)", record)
        is_shown = not is_own_deed and on_record
        if not (own & made or is_shown or (deed == "verified" and state.verified)):
            remedy = "call the action, or say what would happen if it ran"
            raise Refused(f"this claims that something is done ({deed}), but no action shows it; {remedy}")
    if lexicon.has(words, "done") and not made:
        raise Refused("this claims that something was done, but no action has changed anything")


def _claimed(words: str, deeds: set[str], lexicon: Lexicon) -> dict[str, str]:
    """For each deed that is claimed, the words that claim it."""
    claim = lexicon.pattern("claims", "own_claims")
    adverbs = r"(?: (?:now|just|already|successfully|also|gone ahead and|go ahead and))*"
    found = {it: re.search(rf"{claim}{adverbs} {it.removesuffix('e')}(?:e|\w?ed|\w?ing)?\b", words) for it in deeds}
    return {deed: match[0] for deed, match in found.items() if match}
