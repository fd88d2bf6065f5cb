"""The customer's side of a verification: their address, then the code that was mailed to it."""

from pydantic import JsonValue

from supportbot.agents.base import Moves, Part
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import moves as m


class Verification(Part):
    def moves(self) -> Moves:
        """The next step, for a customer who is not verified."""
        state = self.state
        if not self.flows.settings.identity:
            yield m.Escalate("the customer is not signed in, and bot.yaml has no identity block to verify them with")
        elif not state.known.get(EMAIL):
            yield from self.obtain(EMAIL)
        else:
            if not state.challenge or state.challenge.expires < state.now:
                yield from self._send_code()
            if not self.finished:
                yield m.Ask(CODE)

    def take(self, code: JsonValue, wants_another: bool, declines: bool) -> Moves:
        """Responds to a message that comes while a code is out."""
        state = self.state
        assert state.challenge
        if code and state.challenge.expires < state.now:
            yield self.say("code_expired")
        elif code:
            try:
                yield m.CheckCode(str(code))
            except m.Refused as refusal:
                yield from self._give_up(refusal)
            else:
                yield self.say("verified" if state.verified else "code_wrong")
        elif wants_another:
            yield from self._send_code()
        elif declines:
            yield self.say("field_declined")
            yield m.Escalate("the customer could not give the verification code")

    def _send_code(self) -> Moves:
        again = self.state.challenge is not None
        try:
            yield m.SendCode()
        except m.Refused as refusal:
            yield from self._give_up(refusal)
        else:
            assert self.state.challenge
            yield self.say("code_resent" if again else "code_sent", email=self.state.challenge.email)

    def _give_up(self, refusal: m.Refused) -> Moves:
        yield self.say("not_verified")
        yield m.Escalate(f"verification failed: {refusal}")
