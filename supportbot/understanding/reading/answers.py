"""Reads a message as the answer to a closed question: yes or no, or one of several options."""

import re
from collections.abc import Collection, Sequence

from supportbot.config.fields import Field
from supportbot.config.flows import Target
from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.reading.clauses import Clause, words_of
from supportbot.understanding.routing.router import Route

_CLEAR_LEAD = 2.0


def clear_yes(clauses: Sequence[Clause], lexicon: Lexicon, echo: Collection[str] = ()) -> bool:
    """A yes with no condition, doubt or question, and with nothing added but words from the question (`echo`)."""
    words = lexicon.without(words_of(clauses), "approval")
    if lexicon.has(words, "yes"):
        words = lexicon.without(words, "bye")  # "yes, goodbye" agrees; "ok, goodbye" may only be leaving
    if lexicon.has(words, "hedges", "negations"):
        return False
    # "Can you confirm" and "is that right" are questions even without the mark.
    if any(clause.is_question or lexicon.starts(clause.words, "question_openers") for clause in clauses):
        return False
    added = lexicon.substance(lexicon.without(words, "yes", "assent", "joins", "insisting")).split()
    # "Refund it" says yes in the question's own verb. With "cancel it", there is no telling what is to be cancelled.
    commands = len(added) == 1 and f"{added[0]} it" == lexicon.without(words, "courtesies", "thanks")
    agrees = lexicon.has(words, "yes", "assent") or (commands and not lexicon.has(words, "cancel"))
    return agrees and all(word in echo for word in added)


def yes_or_no(clauses: Sequence[Clause], lexicon: Lexicon) -> bool | None:
    """The answer to a question that authorises nothing, where how the message opens is enough."""
    words = lexicon.without(words_of(clauses), "approval")
    if lexicon.has(words, "unsure"):
        return None
    # The longest phrase wins, so "of course not" is a no.
    first = lexicon.find(words, "yes", "assent", "no")
    if not first or lexicon.substance(first.before):
        return None
    if first.phrase in lexicon.phrases("no"):
        return None if lexicon.says_only(first.after, "yes") else False
    if clauses[0].is_question or lexicon.opens(first.after, "negations", "wait"):
        return None
    return True


def denies_success(clause: Clause, lexicon: Lexicon) -> bool:
    return lexicon.has(clause.words, "solved") and lexicon.has(lexicon.without(clause.words, "approval"), "negations")


def did_it_help(clauses: Sequence[Clause], lexicon: Lexicon) -> bool | None:
    words = words_of(clauses)
    if lexicon.has(words, "unsure", "wait") or all(clause.is_question for clause in clauses):
        return None
    if lexicon.has(words, "ceased"):
        return True
    last = clauses[-1].words  # a closing "but it works now" overrules the story before it
    verdict = last if lexicon.has(last, "present") and lexicon.has(last, "solved") else words
    is_denied = lexicon.has(lexicon.without(verdict, "approval"), "negations", "persisting")
    is_doubtful = lexicon.has(verdict, "unreal") and not lexicon.has(verdict, "present")
    if lexicon.has(verdict, "solved") and not (is_denied or is_doubtful):
        return True
    if lexicon.has(words, "unsolved", "persisting") or any(denies_success(each, lexicon) for each in clauses):
        return False
    return None if lexicon.says_only(words, "assent") else yes_or_no(clauses, lexicon)


def picked(clauses: Sequence[Clause], count: int, lexicon: Lexicon) -> list[int] | None:
    """Which of `count` options are picked by position, by "both" or by "neither"; None if it does not pick so."""
    words = words_of(clauses)
    fillers = lexicon.words["position_fillers"]
    positions = [entry.split() for entry in lexicon.words["positions"][:count]]
    said = lexicon.substance(lexicon.without(words, "yes", "assent")).split()
    named = [position for position, names in enumerate(positions) if set(said) & set(names)]
    if named and all(word in fillers or any(word in names for names in positions) for word in said):
        return named
    if lexicon.says_only(words, "last", besides=fillers):
        return [count - 1]
    if lexicon.says_only(words, "both"):
        return list(range(count))
    if lexicon.says_only(words, "neither", "no"):
        return []
    if words in ("one", "number one", "option one") or (count == 1 and yes_or_no(clauses, lexicon)):
        return [0]
    return None


def described(text: str, descriptions: Sequence[str], lexicon: Lexicon) -> list[int]:
    """The options whose description has every telling word of the text, as "the $12 one" picks by its amount."""
    telling = set(lexicon.substance(plain(text)).split()) - set(lexicon.words["position_fillers"])
    return [index for index, words in enumerate(descriptions) if telling and telling <= set(plain(words).split())]


def by_its_figure(text: str, field: Field, lexicon: Lexicon) -> str | None:
    """The choice that "the $12 one" picks, where the question offers "Starter ($12) or Pro ($49)"."""
    choices = {plain(choice): choice for choice in field.choices}
    lead, *parts = re.split(f"({alternation(choices)})", plain(field.ask or ""))
    if re.search(r"\d", lead):
        return None  # each figure may stand before its choice
    figures = [" ".join(re.findall(r"\d+", words)) for words in parts[1::2]]
    picks = described(text, figures, lexicon)
    return choices[parts[2 * picks[0]]] if len(picks) == 1 else None


def paraphrased(route: Route, options: Sequence[Target]) -> Target | None:
    """The option that a message restates. It need only stand out among the options, not among all intents."""
    shares = [(target, share) for target, share in route.ranked if target in options]
    if not shares or route.talk or (route.is_request and route.desk not in {option.agent for option in options}):
        return None
    (best, share), runner_up = shares[0], shares[1][1] if shares[1:] else 0.0
    return best if best == route.best and share >= max(0.25, _CLEAR_LEAD * runner_up) else None
