"""Puts the routes together."""

import asyncio
from importlib.metadata import version
from typing import Literal

from fastapi import FastAPI
from pydantic import Field
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from supportbot.formats.json_messages import Failure, Json
from supportbot.server import backend, chat, errors, pages, webhooks
from supportbot.server.headers import SafeHeaders
from supportbot.server.logs import RequestLog
from supportbot.server.site import ServerContext, ThisSite

HEALTH_SECONDS = 3


class Health(Json):
    status: Literal["ok"] = Field("ok", description="Anything else is a 503.")


async def check_health(site: ThisSite) -> Health:
    """Succeeds if the database answers."""
    try:
        async with asyncio.timeout(HEALTH_SECONDS):
            await site.bot.history("health", after=2**31 - 1)
    except TimeoutError:
        raise errors.Refusal("store_unavailable") from None
    return Health()


async def check_readiness(site: ThisSite) -> Health:
    """Succeeds if the database takes a write, and the server is not stopping."""
    try:
        async with asyncio.timeout(HEALTH_SECONDS):
            await asyncio.shield(site.probe())
    except TimeoutError:
        raise errors.Refusal("store_unavailable") from None
    if site.closing.is_set():
        raise errors.Refusal("store_unavailable", "The server is stopping.")
    return Health()


def create_app(site: ServerContext) -> ASGIApp:
    app = FastAPI(
        title="supportbot",
        version=version("supportbot"),
        responses=errors.error_schemas(),
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # FastAPI's own pages load scripts from other sites.
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site = site
    errors.handle_errors(app)
    app.include_router(backend.router)
    app.include_router(chat.router)
    app.include_router(webhooks.router)
    for path, check in {"/health": check_health, "/ready": check_readiness}.items():
        app.get(path, tags=["Operations"], responses={503: {"model": Failure}})(check)
        app.head(path, include_in_schema=False)(check)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    # The middleware wraps the whole app, so that the answer to a crash gets its headers too.
    with_cors = CORSMiddleware(
        app,
        allow_origins=site.settings.origins,
        allow_methods=("GET", "POST"),
        allow_headers=("Authorization", "Last-Event-ID"),
        expose_headers=("Retry-After",),
    )
    return RequestLog(SafeHeaders(with_cors, site.settings.origins))
