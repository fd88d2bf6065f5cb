"""The chat page, and the API's reference, which is drawn from its OpenAPI description."""

import json
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader

from supportbot import language
from supportbot.bot import flows_of, guide_of
from supportbot.config.flows import Flows
from supportbot.engine.guide import Guide
from supportbot.server.site import ThisSite
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS

STATIC = Path(__file__).parent / "static"
_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
router = APIRouter(include_in_schema=False)


@router.get("/")
async def chat_page(site: ThisSite) -> HTMLResponse:
    flows, guide = flows_of(site.bot), guide_of(site.bot)
    wordings = {code: _wording(each, guide) for code, each in flows.by_language.items()}
    page = _templates.get_template("chat.html").render(
        language=flows.locale.code,
        words=wordings[flows.locale.code],
        wordings=json.dumps(wordings),
        guests=site.settings.guests,
        max_characters=MAX_MESSAGE_CHARACTERS,
    )
    return HTMLResponse(page)


def _wording(flows: Flows, guide: Guide | None) -> dict[str, Any]:
    """Returns the chat page's labels and welcome in one language."""
    keys = (key for key in language.phrases() if key.startswith("page_"))
    words: dict[str, Any] = {key.removeprefix("page_"): flows.phrase(key) for key in keys}
    words["desks"] = {name: flows.locale.text(name.replace("_", " ")) for name in flows.specialists}
    if guide:
        guest, customer = (guide.welcome(flows.locale.code, is_signed_in=it) for it in (False, True))
        words |= {"welcome": guest.heading, "introduction": guest.introduction, "try": guest.suggestions}
        words |= {"for_guests": guest.advice, "for_customers": customer.advice}
    return words


@router.get("/docs")
async def reference_page(request: Request) -> HTMLResponse:
    return HTMLResponse(_templates.get_template("reference.html").render(api=request.app.openapi()))
