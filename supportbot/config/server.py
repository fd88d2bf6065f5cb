"""The `server` block of `bot.yaml`."""

import re
from typing import Annotated

from pydantic import AfterValidator, PositiveInt

from supportbot.config.base import ConfigModel, OneOrMore


def _normalised_origin(origin: str) -> str:
    parts = re.fullmatch(r"(https?)://([a-z0-9.-]+)(:[0-9]{1,5})?/?", origin.lower())
    if not parts:
        raise ValueError(f"'{origin}' is no origin; write it like https://www.example.com, with no path or wildcard")
    scheme, host, port = parts.groups("")
    return f"{scheme}://{host}{'' if (scheme, port) in (('http', ':80'), ('https', ':443')) else port}"


class Server(ConfigModel):
    origins: Annotated[tuple[Annotated[str, AfterValidator(_normalised_origin)], ...], OneOrMore] = ()
    """The sites that may embed the chat page or call its routes, such as `https://www.example.com`."""
    guests: bool = True
    """Whether a browser may chat without a token from your backend."""
    key_requests_per_second: PositiveInt = 2000
    """The rate limit for requests with the API key. Like every limit here, it is counted in each process."""
    address_requests_per_minute: PositiveInt = 300
    """The rate limit for requests from the browsers at one IP address."""
    conversation_messages_per_minute: PositiveInt = 30
    """The rate limit for messages from a browser in one conversation."""
    streams: PositiveInt = 2000
    """How many event streams browsers may have open at once. The API key may have as many again."""
    streams_per_address: PositiveInt = 50
    """How many event streams the browsers at one IP address may have open at once."""
    shutdown_seconds: PositiveInt = 60
    """How long a server that is stopping waits for the turns that are under way."""
