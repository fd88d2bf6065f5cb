"""The headers that tell a browser to trust nothing but this server's own files."""

from collections.abc import Sequence

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class SafeHeaders:
    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        policy = (
            "default-src 'none'",
            *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
            "base-uri 'none'",
            "form-action 'none'",
            "require-trusted-types-for 'script'",  # No text can then be made into markup.
            " ".join(("frame-ancestors 'self'", *origins)),
        )
        self._app = app
        self._headers = {
            "Content-Security-Policy": "; ".join(policy),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await self._app(scope, receive, send_with_headers)
