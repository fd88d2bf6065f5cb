"""The `server` block of `bot.yaml`."""

import re
from typing import Annotated

from pydantic import AfterValidator, PositiveInt

from supportbot.config.base import ConfigModel, OneOrMore


def _as_browsers_send_it(origin: str) -> str:
    parts = re.fullmatch(r"(https?)://([a-z0-9.-]+)(:[0-9]{1,5})?/?", origin.lower())
    if not parts:
        raise ValueError(f"'{origin}' is no origin; write it like https://www.example.com, with no path or wildcard")
    scheme, host, port = parts.groups("")
    return f"{scheme}://{host}{'' if (scheme, port) in (('http', ':80'), ('https', ':443')) else port}"


class Server(ConfigModel):
    origins: Annotated[tuple[Annotated[str, AfterValidator(_as_browsers_send_it)], ...], OneOrMore] = ()
    """The sites that may embed the chat page or call its routes, such as `https://www.example.com`."""
    guests: bool = True
    """Whether a browser may chat without a token from your backend."""
    key_requests_per_second: PositiveInt = 2000
    """With the API key. Like every limit here, it is for each process."""
    address_requests_per_minute: PositiveInt = 300
    """From the browsers at one IP address."""
    conversation_messages_per_minute: PositiveInt = 30
    """From a browser, in one conversation."""
    streams: PositiveInt = 2000
    """Open at once for browsers, and as many again for the API key."""
    streams_per_address: PositiveInt = 50
    """Open at once for the browsers at one IP address."""
    shutdown_seconds: PositiveInt = 60
    """How long a server that is stopping waits for the turns in flight."""
