"""The `channels` block of `bot.yaml`: the other places where customers write."""

from pydantic import Field, PositiveInt

from supportbot.config.base import ConfigModel
from supportbot.config.calls import RemoteCall, Text, Url


class Chatwoot(RemoteCall):
    url: Url
    """Chatwoot's address, such as `https://app.chatwoot.com`. This, `token` and `secret` may use `{{ env.NAME }}`."""
    token: Text
    """The agent bot's access token."""
    secret: Text
    """The agent bot's webhook secret."""
    teams: dict[str, PositiveInt] = {}
    """For each specialist, the id of the Chatwoot team that gets its escalations."""
    team: PositiveInt | None = None
    """The id of the team that gets any other escalation."""
    trust_identifier: bool = False
    """Whether a contact's signed `identifier` signs them in as the customer with that id."""
    burst_seconds: float = Field(1, ge=0, le=4)
    """Messages that follow each other within this time get one reply."""


class Channels(ConfigModel):
    chatwoot: Chatwoot | None = None
    """Connects the bot to Chatwoot as an agent bot, whose webhook is `POST /channels/chatwoot`."""
