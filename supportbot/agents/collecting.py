"""A `collect` step with a list: what was said before it, what may be taken, and how to ask about the rest."""

import logging
import re
from collections.abc import Generator

from pydantic import JsonValue

from supportbot.agents.base import AgentPart, Moves
from supportbot.config.base import OTHER_REQUEST
from supportbot.config.fields import MAX_VALUES, Field
from supportbot.config.flows import Target
from supportbot.config.steps import CollectStep
from supportbot.config.syntax import as_template, values_in
from supportbot.config.templates import TemplateFault, Values, items, record_in
from supportbot.conversation import moves as m
from supportbot.conversation.handoff import Fact
from supportbot.conversation.ownership import MAX_WAITING_TASKS
from supportbot.conversation.questions import MOST_LISTED, MOST_SHOWN, Entry, Listing, Selection
from supportbot.conversation.state import values_of
from supportbot.conversation.task import Task
from supportbot.language.lexicon import alternation, plain
from supportbot.understanding.picker import PickResult, picker_for, request_words, showing, text_for_list

log = logging.getLogger(__name__)


class Collector(AgentPart):
    def offer(self, step: CollectStep, values: Values, task: Task) -> Moves:
        """Notes the list when the step is first reached, and checks what is already known against it."""
        if (live := task.listing(step.collect)) and task.listed_at[live.key] == len(task.trail):
            return
        listing = self._listing(step, values, task)
        earlier = task.listed.get(listing.key)
        is_new = earlier is None or (earlier.entries, earlier.like) != (listing.entries, listing.like)
        if not (listing.entries or listing.only):
            return
        yield m.NoteListing(listing if is_new or earlier is None else earlier)
        is_own = step.collect in task.given and (earlier is None or not is_new)
        was_refused = yield from self._drop_unlisted(listing, earlier if is_new else None, is_own)
        if is_new and not was_refused and self.state.at_hand.get(step.collect, True) is not None:
            yield from self._pick_from_earlier_words(listing, task, is_own)

    def ask(self, listing: Listing, task: Task) -> Moves:
        if listing.field in task.drafts:  # The question is for the missing part.
            return (yield m.Ask(listing.field))
        catalogue = picker_for(listing, self.flows).catalogue
        rows, every_row = catalogue.offered(listing.on_offer), catalogue.offered(range(len(listing.entries)))
        if len(rows) > MOST_SHOWN:
            key, groups = showing.narrowing(catalogue, rows)
            answers = self.flows.conventions.joined_as_list([*groups], "or")
            question = self.flows.fields[listing.field].ask
            question = question or self.flows.phrase("ask", label=self.flows.label(listing.field), choices=[])
            wording = self.flows.phrase("narrow", count=len(rows), key=key, answers=answers, question=question)
            yield m.Ask(listing.field, wording, () if key else rows[:MOST_SHOWN], groups=groups)
            return
        told = plain(" ".join(self.state.turn.replies))
        was_listed = not listing.selection.open and all(
            f" {plain(str(it.value))} " in f" {told} " for it in listing.entries
        )
        is_narrowed = {*rows} != {*every_row} and listing.like is None
        which = self.flows.phrase("which_of_these") if is_narrowed else None
        yield m.Ask(listing.field, which, rows, is_listed=not (was_listed and len(rows) > 1))

    def take(
        self, listing: Listing, selection: Selection, typed: tuple[JsonValue, ...] = ()
    ) -> Generator[m.Move, None, bool]:
        """Acts on a pick, however far it has got. Returns whether the field's value is other than it was."""
        task, name, scope = self.state.task, listing.field, listing.scope
        assert task
        before = self.fact_of(listing, task)
        if typed and listing.only:
            yield self._say_unlisted(listing, typed)
            typed = ()
        values = [*(listing.entries[row].value for row in selection.rows), *typed]
        if self.flows.fields[name].many and len(values) > MAX_VALUES:
            yield self.say("too_many", most=MAX_VALUES)
            return False
        if not self.flows.fields[name].many and len(values) + len(selection.open) > 1:
            if selection.open or not self._can_repeat(listing, task, len(values)):
                rows = dict.fromkeys([*selection.rows, *(row for group in selection.open for row in group)])
                selection = Selection(open=(tuple(rows),))
            else:
                yield from self._repeat_for(values[1:], listing, task)
        if selection.open or not values:
            if before:
                yield m.Withdraw(name, scope)
            yield m.Narrow(listing.key, selection)
            return before is not None
        value = values if self.flows.fields[name].many else values[0]
        yield m.Learn(name, value, scope=scope)
        return before is None or before.value != value

    def fact_of(self, listing: Listing, task: Task) -> Fact | None:
        is_apart = task.keeps_apart(listing.field, listing.scope)
        return (task.passes[listing.scope].known if is_apart else self.state.at_hand).get(listing.field)

    def _say_unlisted(self, listing: Listing, names: tuple[JsonValue, ...]) -> m.Say:
        value = self.flows.conventions.joined_as_list([str(name) for name in names], "or")
        return self.say("not_listed", label=self.flows.label(listing.field), value=value)

    def _can_repeat(self, listing: Listing, task: Task, times: int) -> bool:
        has_room = len(self.state.waiting) + times <= MAX_WAITING_TASKS
        is_own = self.flows.fields[listing.field].per == "task" and not (listing.scope or listing.like)
        return has_room and is_own and self._confirms_its_writes(task)

    def _confirms_its_writes(self, task: Task) -> bool:
        return all(action.read_only or action.confirm for action in self.flows.actions_of(task.target))

    def _repeat_for(self, values: list[JsonValue], listing: Listing, task: Task) -> Moves:
        """Several values for a field that holds one are several requests."""
        earlier = {step.collected for step in task.trail[: task.listed_at[listing.key]]}
        shared = {name: fact for name, fact in task.known.items() if fact and name in earlier - self.flows.secrets}
        for value in values:
            facts = shared | {listing.field: Fact(value=value)}
            if not any(
                each.target == task.target and facts.items() <= each.known.items() for each in self.state.waiting
            ):
                yield m.QueueRequest(
                    m.Start(task.target, "another of the list", facts, another=True, said=tuple(task.said))
                )
        yield self.say("one_at_a_time")

    def _drop_unlisted(self, listing: Listing, earlier: Listing | None, is_own: bool) -> Generator[m.Move, None, bool]:
        """Drops the values that the list lacks. Returns whether the customer had to be told of that."""
        field, fact = self.flows.fields[listing.field], self.state.at_hand.get(listing.field)
        given = field.each(fact.value) if fact and fact.source != "action" else []
        unlisted = [it for it in listing.lacks(given) if listing.only or (earlier and not earlier.lacks([it]))]
        if unlisted:
            kept = [value for value in given if value not in unlisted]
            yield m.Learn(listing.field, kept) if kept else m.Withdraw(listing.field)
        if unlisted and is_own:
            yield self.say(
                "not_listed",
                label=self.flows.label(listing.field),
                value=field.show(unlisted if field.many else unlisted[0]),
            )
        return bool(unlisted) and is_own

    def _pick_from_earlier_words(self, listing: Listing, task: Task, is_own: bool) -> Moves:
        """Picks by what the customer has said already. That outweighs a value that is left from another task."""
        field, picker = self.flows.fields[listing.field], picker_for(listing, self.flows)
        fact = self.state.at_hand.get(listing.field)
        given = field.each(fact.value) if fact and (is_own or fact.source == "action" or listing.scope) else []
        if (given and not (field.many and is_own)) or listing.field in task.drafts:
            return
        # What a request names is looked for in its first list. To a later one, such as of cards, every item is unknown.
        is_first = not (listing.scope or any(step.collected for step in task.trail) or field.kind.is_a_record)
        choice, request = None, request_words(task.target, listing, self.flows) if is_first and not given else None
        for text in self._said_about(listing, task):
            choice = picker.pick(text, "before", choice.selection if choice else Selection(), request) or choice
        offered = picker.catalogue.offered(range(len(listing.entries)))
        is_the_only_choice = listing.only and len(offered) == 1
        if choice is None and not fact and is_the_only_choice and self._confirms_its_writes(task):
            choice = PickResult(Selection(rows=offered))
        if choice:
            if choice.unlisted:
                yield self._say_unlisted(listing, choice.unlisted)
            elif choice.is_missed:
                yield self.say("none_fits")
            yield from self.take(listing, choice.selection, tuple(listing.lacks(given)))

    def _said_about(self, listing: Listing, task: Task) -> list[str]:
        """The customer's words without other requests or identity details, so that their zip code picks no address."""
        flows, known, texts = self.flows, values_of(self.state.known), []
        details = alternation(str(known[name]) for name in flows.settings.identifying if name in known)
        others = alternation(verb for it in flows.every_intent() for verb in flows.verbs_of(it, unlike=task.target))
        own = alternation(flows.verbs_of(task.target, unlike=Target(task.target.agent, OTHER_REQUEST)))
        unrelated = re.compile(rf"(?i){details}|(?:,|\band\b)[^,.;]*?{others}(?:(?!{own})[^.;!?])*")
        several = (fact.value[1:] for name, fact in task.known.items() if fact and isinstance(fact.value, list))
        has_rivals = any(several)
        for text in (unrelated.sub(" ", text) for text in task.said):
            share = text_for_list(text, listing, task.listings, flows)
            texts += [text, share.named] if listing.like is None else [share.named if has_rivals else share.possible]
        return [text for text in texts if text.strip()]

    def _listing(self, step: CollectStep, values: Values, task: Task) -> Listing:
        field = self.flows.fields[step.collect]
        entries = entries_of(step.among or "", step.collect, step.key, values, field)
        if step.show:
            render = self.flows.locale.render
            labels = (render(step.show, {**values, "item": it.record or {step.collect: it.value}}) for it in entries)
            entries = [
                it.model_copy(update={"label": " ".join(label.split())})
                for it, label in zip(entries, labels, strict=True)
            ]
        like = record_in(step.like, values) if step.like else self._implied_like(step, entries, task)
        subject = task.passes[task.scope].entry.value if task.scope else None
        listing = Listing(
            field=step.collect, scope=task.scope, entries=tuple(entries), like=like, subject=subject, only=step.only
        )
        if step.show:
            return listing
        labelled = showing.labelled(picker_for(listing, self.flows).catalogue, shows_value=bool(field.pattern))
        return listing.model_copy(update={"entries": tuple(labelled)})

    def _implied_like(self, step: CollectStep, entries: list[Entry], task: Task) -> dict[str, JsonValue] | None:
        """A list that has an item that was picked before is a list of what that may be exchanged for."""
        for name, fact in reversed(task.known.items()):
            entry = task.entry_of(name, fact.value) if fact and name != step.collect else None
            if entry and not self.flows.fields[step.collect].many and any(it.value == entry.value for it in entries):
                return entry.record
        return None


def entries_of(expression: str, name: str, key: str | None, values: Values, field: Field) -> list[Entry]:
    """An item is the value itself, or holds it under `key`, under the field's name or under `id`."""
    found = items(expression, values)
    if not found:
        _warn_of_missing_keys(expression, values)
    if len(found) > MOST_LISTED:
        raise TemplateFault(f"'{expression}' has over {MOST_LISTED:,} items")
    entries = []
    for value, record in found:
        keys = [key] if key else [name, "id"] if value is None else []
        if record and isinstance(record.get(name), dict) and not field.kind.is_a_record:
            keys.reverse()  # What is under the field's name is a nested record and not its value, so prefer `id`.
        own_key = next((each for each in keys if record and each in record), None)
        if key and record and not own_key:
            raise TemplateFault(f"an item of '{expression}' has no key '{key}'; it has {', '.join(record)}")
        is_whole = field.kind.is_a_record and not key and value is None
        value = record if is_whole else record[own_key] if record and own_key else value
        if value is not None:
            value = field.kind.from_record(value) if field.kind.is_a_record else value
            is_worded = field.kind.is_a_record or (field.kind.is_ordered and not record)
            nickname = next((str(record[it]) for it in ("label", "nickname") if it in record), "") if record else ""
            label = field.kind.show(value) + (f" ({nickname})" if nickname else "") if is_worded else None
            entries.append(
                Entry(value=value, record=record or (value if isinstance(value, dict) else None), label=label)
            )
    return entries


def _warn_of_missing_keys(expression: str, values: Values) -> None:
    """A misspelt key counts as an empty list, which would otherwise look like a customer who has nothing."""
    for path in sorted(values_in(as_template(expression))):
        root, *keys = path.split(".")
        parent = values.get(root)
        for key in keys[:-1]:
            parent = parent.get(key) if isinstance(parent, dict) else None
        if keys and isinstance(parent, dict) and keys[-1] not in parent and not hasattr(parent, keys[-1]):
            name, known = path.rpartition(".")[0], ", ".join(map(str, parent)) or "none"
            log.warning(
                "'%s' is taken as empty, since %s has no key '%s'; it has %s", expression, name, keys[-1], known
            )
