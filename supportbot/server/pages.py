"""The chat page, and the API's reference, which is drawn from its OpenAPI description."""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader

from supportbot import demo
from supportbot.server.site import ThisSite
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS

STATIC = Path(__file__).parent / "static"
_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
router = APIRouter(include_in_schema=False)


@router.get("/")
async def chat_page(site: ThisSite) -> HTMLResponse:
    page = _templates.get_template("chat.html").render(
        company=site.bot.company,
        guests=site.settings.guests,
        max_characters=MAX_MESSAGE_CHARACTERS,
        is_demo=site.bot.is_demo,
        demo_addresses=demo.addresses() if site.bot.is_demo else [],
    )
    return HTMLResponse(page)


@router.get("/docs")
async def reference_page(request: Request) -> HTMLResponse:
    return HTMLResponse(_templates.get_template("reference.html").render(api=request.app.openapi()))
