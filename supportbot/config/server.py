"""The `server` block of `bot.yaml`."""

from supportbot.config.base import Model


class Server(Model):
    origins: tuple[str, ...] = ()
    """The sites that may embed the chat page or call its routes."""
