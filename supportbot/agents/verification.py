"""The customer's side of a verification: the details that name their account, then the code that was mailed to it."""

from pydantic import JsonValue

from supportbot.agents.base import AgentPart, Moves
from supportbot.config.settings import Identity
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import moves as m
from supportbot.conversation.state import values_of
from supportbot.understanding.reading.acts import Acts, DeclineAct

Details = dict[str, JsonValue]


class Verification(AgentPart):
    def moves(self) -> Moves:
        """The next step, for a customer who is not verified, or not yet by a code."""
        state, identity = self.state, self.flows.settings.identity
        if not identity:
            yield m.Escalate(
                "the customer is not signed in, and bot.yaml has no identity block to verify them with",
                "verification_failed",
            )
        elif not (details := self._details(identity)):
            yield from self._ask_for_details(identity)
        elif not (identity.code or state.verified):
            yield from self._identify(details)
        else:
            if not state.challenge or state.challenge.expires < state.now:
                yield from self._send_code(details)
            if not self.finished:
                yield m.Ask(CODE)

    @property
    def needs_no_question(self) -> bool:
        identity = self.flows.settings.identity
        return identity is not None and not (identity.code or self.state.verified) and bool(self._details(identity))

    @property
    def is_half_done(self) -> bool:
        """Whether this message gave the details that were asked for, and they have yet to be checked."""
        state, identity = self.state, self.flows.settings.identity
        was_asked = identity is not None and state.heard[-1].asking in identity.details
        return bool(identity and was_asked and not (state.verified or state.challenge) and self._details(identity))

    def take(self, code: JsonValue, acts: Acts) -> Moves:
        """Responds to a message that comes while a code is out."""
        state = self.state
        assert state.challenge
        declines, where = any(each.field == CODE for each in acts.of(DeclineAct)), self.say("code_where")
        may_yet_find_it = declines and not (acts.says("no_mailbox") or where.text in state.last_replies)
        if code and state.challenge.expires < state.now:
            yield self.say("code_expired")
        elif code:
            try:
                yield m.CheckCode(str(code))
            except m.Refused as refusal:
                yield from self._give_up(refusal)
            else:
                yield self.say("verified" if state.meets("code") else "code_wrong")
        elif acts.says("resend"):
            yield from self._send_code(state.challenge.by or {EMAIL: state.challenge.email})
        elif may_yet_find_it or (acts.says("where") and not declines):
            yield where
        elif declines:
            yield self.say("field_declined")
            yield m.Escalate("the customer could not give the verification code", "verification_failed")

    def _details(self, identity: Identity) -> Details:
        """The details of the first complete way in `identity.by`. After a miss, one new value is enough to retry."""
        state, known = self.state, values_of(self.state.known)
        if state.verified:
            return {"customer_id": state.customer_id}
        values = {name: value for name, value in state.rejected.items() if name not in state.known} | known
        way = next((way for way in identity.by if values.keys() >= set(way) and known.keys() & set(way)), ())
        return {name: values[name] for name in way}

    def _ask_for_details(self, identity: Identity) -> Moves:
        known, label = self.state.known, self.flows.label
        open_ways = [way for way in identity.by if all(known.get(name, True) for name in way)]
        if not open_ways:
            declined = next(name for name in identity.details if not known.get(name, True))
            return (yield from self.ask_or_escalate(declined))
        begun = [way for way in open_ways if known.keys() & set(way)]
        missing = [[name for name in way if name not in known] for way in begun[:1] or open_ways]
        first, *others = dict.fromkeys(name for way in missing for name in way)
        ways = [self.flows.conventions.joined_as_list([label(name) for name in way]) for way in missing]
        wording = self.flows.phrase("ask_details", ways=ways) if others else None
        also = (name for way in open_ways for name in way if name != first and name not in known)
        yield m.Ask(first, wording, alternatives=tuple(dict.fromkeys(also)))

    def _identify(self, details: Details) -> Moves:
        try:
            yield m.Identify(details)
        except m.Refused as refusal:
            yield from self._give_up(refusal)
        else:
            identity = self.flows.settings.identity
            assert identity
            if self.state.verified:
                yield self.say("identified")
            elif not self._details(identity):
                yield self.say("details_wrong")

    def _send_code(self, by: Details) -> Moves:
        again = self.state.challenge is not None
        try:
            yield m.SendCode(by)
        except m.Refused as refusal:
            yield from self._give_up(refusal)
        else:
            phrase = "code_sent_to_account" if EMAIL not in by else "code_resent" if again else "code_sent"
            yield self.say(phrase, email=by.get(EMAIL), is_known=self.state.verified)

    def _give_up(self, refusal: m.Refused) -> Moves:
        yield self.say("not_verified")
        yield m.Escalate(f"verification failed: {refusal}", "verification_failed")
