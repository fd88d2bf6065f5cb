"""People's names, known by where they stand in the message. There is no list of names."""

from collections.abc import Iterator

from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs
from supportbot.understanding.facts.name_shapes import Run, runs_in
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Keys, Vocabulary, key


def find_names(slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
    previous = None
    for at, run in runs_in(message).items():
        if previous and run.start < previous.end:
            continue
        if asked and not previous and (given := _given_name_after(run, message)):
            name = f"{message.text[given.start : given.end]} {message.text[run.start : run.end]}"
            yield Candidate(run.start, given.end, name, Needs.ASKING, GUESS)
            return
        confidence, needs, lead = _judge(slot, message, run, asked, previous)
        if confidence:
            lead_start = message.tokens[at - lead].start() if lead else None
            yield Candidate(run.start, run.end, message.text[run.start : run.end], needs, confidence, lead_start)
            previous = run


def split_name(name: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """The first name and the last, which keeps its particles. After a title, a lone name is the last."""
    words = [word for word in name.split() if key(word).rstrip(".") not in vocabulary["name_titles"]]
    if len(words) < 2 and words == name.split():
        return name, ""
    at = next((at for at, word in enumerate(words) if at and key(word) in vocabulary["name_particles"]), -1)
    return " ".join(words[:at]), " ".join(words[at:])


def _given_name_after(surname: Run, message: Message) -> Run | None:
    """The "Ida" of a message that only says "Berg, Ida"."""
    given = runs_in(message).get(message.index(surname.end) + 1) if message.after(surname.end)[:1] == (",",) else None
    if not given or given.has_remark or surname.has_remark or not message.fills_message(surname.start, given.end):
        return None
    is_one_name = (
        surname.words == 1 or message.keys[message.index(surname.start)] in message.vocabulary["name_particles"]
    )
    return given if is_one_name and (surname.has_rare_word or given.has_rare_word) else None


def _judge(slot: Slot, message: Message, run: Run, asked: bool, previous: Run | None) -> tuple[float, Needs, int]:
    """The confidence that the run is a name, the evidence that it needs, and the length of its lead-in."""
    vocabulary = message.vocabulary
    before, after = message.before(run.start), message.after(run.end)
    opens_clause = message.is_filler(message.clause_before(run.start))
    introduction = vocabulary["name_introductions"].closing(before)
    sign_off = vocabulary["name_sign_offs"].opening(after)

    if label := _label_length(slot, message, before):
        return _after_a_label(run), Needs.NOTHING, label
    if opens_clause and vocabulary["name_claims"].opening(after):
        return 1.0, Needs.NOTHING, 0
    gap = message.between(previous.end, run.start) if previous else ()
    if gap and vocabulary["name_pair_links"].opening(gap) == len(gap):
        return _in_passing(run, message), Needs.NOTHING, 0  # "from Ana Ruiz to Ana Paz"
    if asked and not previous and (opens_clause or introduction or vocabulary["name_answer_openers"].closing(before)):
        return _as_an_answer(run, message), Needs.ASKING, introduction
    if introduction or (opens_clause and sign_off and message.is_filler(message.clause_after(run.end)[sign_off:])):
        return _in_passing(run, message), Needs.NOTHING, introduction
    if opens_clause and run.words > 1 and run.is_capitalised and run.has_rare_word:
        if message.corrects and run.is_closed:
            return GUESS, Needs.EXPECTING, 0
        if not run.has_remark and run.words == len([word for word in message.keys if word[0].isalnum()]):
            return GUESS, Needs.SILENCE, 0
    return 0.0, Needs.NOTHING, 0


def _after_a_label(run: Run) -> float:
    return 1.0 if run.is_capitalised or (run.is_closed and (run.words > 1 or not run.looks_english)) else 0.0


def _as_an_answer(run: Run, message: Message) -> float:
    is_all = message.fills_message(run.start, run.end)
    if run.looks_english:
        return GUESS if is_all and run.words > 1 and not _is_vague(run, message) else 0.0
    if is_all:
        return 1.0 if run.is_capitalised or (run.has_rare_word and run.words > 1) else GUESS
    if not (run.is_closed and (run.is_capitalised or run.has_rare_word)):
        return 0.0
    if run.is_capitalised and run.words > 1:
        return 1.0
    # Anything less is as likely an exclamation or a request, unless it is introduced or comes with other details.
    introductions = (message.vocabulary[name] for name in ("name_introductions", "name_answer_openers"))
    is_introduced = any(phrases.closing(message.before(run.start)) for phrases in introductions)
    if message.has_digits or "@" in message.text or is_introduced:
        return 1.0 if run.words > 1 else GUESS
    return GUESS if run.words > 1 and message.is_filler(message.before(run.start)) else 0.0


def _in_passing(run: Run, message: Message) -> float:
    """After "I'm" or "this is", nearly anything may follow, so the words themselves must look like a name."""
    if not run.is_closed or run.looks_english or (run.has_remark and run.words == 1):
        return 0.0
    if run.is_capitalised and run.words > 1:
        return 1.0
    greets = message.vocabulary["name_greetings"].opening(message.keys)
    if run.has_rare_word and run.is_capitalised:
        return 1.0 if greets else GUESS
    return GUESS if run.has_rare_word and (greets or (run.words > 1 and not _is_vague(run, message))) else 0.0


def _is_vague(run: Run, message: Message) -> bool:
    return bool(message.vocabulary["name_vague_introductions"].closing(message.before(run.start)))


def _label_length(slot: Slot, message: Message, before: Keys) -> int:
    """How many of the tokens before a name say outright that it is one, as "my full name is" does."""
    vocabulary = message.vocabulary
    if length := vocabulary["name_declarations"].closing(before):
        return length
    unlinked = vocabulary["name_links"].strip_end(before)
    if not (label := slot.labels.closing(unlinked)):
        return 0
    rest = vocabulary["name_adjectives"].strip_end(unlinked[:-label])
    owner = rest[-1] if rest else ""
    # "The product name is" names no person.
    is_a_person = (
        not owner.isalpha()
        or owner in vocabulary.grammar
        or owner in vocabulary["value_fillers"]
        or not slot.qualifiers.isdisjoint((owner, owner.removesuffix("s")))
    )
    return len(before) - len(vocabulary["value_articles"].strip_end(rest)) if is_a_person else 0
