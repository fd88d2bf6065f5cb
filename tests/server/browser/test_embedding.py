"""The chat page on a company's site, and at the size of a phone."""

import asyncio
import threading
from contextlib import asynccontextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.async_api import expect

from supportbot import Bot
from supportbot.system import paths
from tests.server.browser.conftest import IN_A_BROWSER, say, words
from tests.support.serving import WITH_KEY, serving

pytestmark = IN_A_BROWSER
PERSON = "Let me talk to a person"
GAP = "log => log.scrollHeight - log.scrollTop - log.clientHeight"


@asynccontextmanager
async def site(bot, page, folder):
    """`web.visit` opens a page of the company's, and returns the chat's frame."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as company:
        threading.Thread(target=company.serve_forever, args=(0.01,), daemon=True).start()
        origin = f"http://127.0.0.1:{company.server_port}"
        async with serving(bot, origins=[origin]) as web:

            async def token(customer, **more):
                return (await web.post("/tokens", json={"customer": customer, **more}, headers=WITH_KEY)).json()[
                    "token"
                ]

            async def visit(token="", html=None):
                script = f'<script src="{web.base_url}/static/embed.js" data-token="{token}"></script>'
                name = f"{len([*folder.glob('*.html')])}.html"
                (folder / name).write_text(f"<!doctype html><meta charset=utf-8><h1>Hotel</h1>{html or script}")
                await page.goto(f"{origin}/{name}")
                if not html:
                    await page.get_by_role("button", name="Support").click()
                return page.frame_locator("iframe")

            web.token, web.visit = token, visit
            yield web
        company.shutdown()


async def is_at_the_end(chat):
    await expect(chat.locator("#turns time").last).to_be_in_viewport()
    return await chat.get_by_role("log").evaluate(GAP) < 2


async def test_the_script_signs_customers_in_and_out_and_leaves_nothing_behind(page, bot, tmp_path):
    async with site(bot, page, tmp_path) as web:
        chat = await web.visit(await web.token("g1"))
        await say(chat, "How many points do I have?", "120 points")
        await chat.get_by_label("Your message").fill("half a thought")
        await page.evaluate("token => supportbot.signIn(token)", await web.token("g2"))
        await expect(chat.get_by_label("Your message")).to_have_value("")
        await say(chat, "How many points do I have?", "45 points")
        await expect(words(chat)).to_have_count(2)
        await page.evaluate("supportbot.signOut()")
        await say(chat, "How many points do I have?", "your email")
        assert await chat.get_by_role("log").evaluate("() => sessionStorage.length") == 0


async def test_a_frame_whose_name_is_swapped_never_acts_as_the_customer_before(page, bot, tmp_path):
    async with site(bot, page, tmp_path) as web:
        chat = await web.visit(
            html=f'<iframe src="{web.base_url}" name="token:{await web.token("g1")}" height=500></iframe>'
        )
        await say(chat, "How many points do I have?", "120 points")
        swap = "(frame, token) => { frame.name = `token:${token}`; frame.src += '' }"
        await page.locator("iframe").evaluate(swap, await web.token("g2"))
        await expect(chat.get_by_role("alert")).to_contain_text("Reload the page")
        await expect(words(chat)).to_have_count(0)


async def test_a_reply_to_a_closed_chat_gets_a_badge_and_is_read_when_it_is_opened(page, bot, tmp_path):
    async with site(bot, page, tmp_path) as web:
        chat, desk = await web.visit(await web.token("g1")), bot.desk("Ana")
        await say(chat, PERSON, "passing you")
        await page.get_by_role("button", name="Close").click()
        (escalation,) = await desk.queue()
        for reply in ("A long line.\n" * 30, "See https://hotel.example/a?b=1, or javascript:alert(1)."):
            await desk.reply(escalation.conversation, reply)
        launcher = page.get_by_role("button", name="Support, 2 unread")
        await expect(launcher).to_be_visible()
        assert await desk.is_read(escalation.conversation) is False
        await launcher.click()
        assert await is_at_the_end(chat)
        await expect(chat.get_by_role("link")).to_have_attribute("href", "https://hotel.example/a?b=1")
        async with asyncio.timeout(30):
            await anext(queue async for queue in desk.watch() if queue[0].is_read)


async def test_what_is_unsent_outlasts_a_reload_and_an_expired_token(page, bot, tmp_path, monkeypatch):
    async with site(bot, page, tmp_path) as web:
        chat = await web.visit(await web.token("g1"))
        await say(chat, "hello", "Hello")
        with monkeypatch.context() as patch:
            patch.setattr("supportbot.server.tokens.Grant.seconds_left", 0)
            await say(chat, "How many points do I have?")
            await expect(chat.get_by_role("alert")).to_contain_text("expired")
        chat = await web.visit(await web.token("g1"))
        await expect(words(chat).last).to_contain_text("120 points")

        await page.goto(str(web.base_url))
        await page.route("**/chat/messages", lambda route: route.abort())
        await say(page, "When is breakfast?")
        await page.get_by_label("Your message").fill("half a thought")
        await expect(page.get_by_role("alert")).to_contain_text("hasn't got through")
        await page.reload()
        await page.unroute("**/chat/messages")
        await expect(words(page).last).to_contain_text("seven to ten")
        await expect(page.get_by_label("Your message")).to_have_value("half a thought")
        await page.get_by_role("button", name="New chat").click()
        await page.get_by_role("button", name="Start anew").click()
        await expect(page.get_by_label("Your message")).to_have_value("")
        await page.reload()
        await expect(page.get_by_label("Your message")).to_have_value("")


async def test_the_latest_message_stays_in_view_or_a_marker_says_that_there_is_more(page, bot):
    async with serving(bot) as web:
        await page.goto(str(web.base_url))
        await say(page, PERSON, "passing you")
        (escalation,), box = await bot.desk("Ana").queue(), page.get_by_label("Your message")
        await bot.desk("Ana").reply(escalation.conversation, "https://hotel.example/\n" + "A long line.\n" * 40)
        await expect(words(page).last).to_contain_text("A long line")
        await page.set_viewport_size({"width": 320, "height": 330})  # The keyboard opens.
        await box.fill("one\ntwo\nthree\nfour")
        assert await is_at_the_end(page)
        await box.press("Shift+Tab")
        await expect(page.get_by_role("log")).to_be_focused()
        assert await is_at_the_end(page)

        await page.get_by_role("log").evaluate("log => log.scrollTo(0, 0)")
        await expect(marker := page.get_by_role("button", name="More below")).to_be_visible()
        await bot.desk("Ana").reply(escalation.conversation, "Still there?")
        await expect(words(page).last).to_contain_text("Still there?")
        await expect(words(page).last).not_to_be_in_viewport()
        await marker.click()
        assert await is_at_the_end(page)


async def test_the_page_says_that_it_is_loading_and_that_a_paste_was_cut(page, bot):
    async with serving(bot) as web:
        await page.goto(str(web.base_url))
        await say(page, "hello", "Hello")
        held = []
        await page.route("**/chat/messages?*", lambda route: held.append(route))
        await page.reload()
        await expect(page.get_by_text("Loading your conversation")).to_be_visible()
        await page.unroute("**/chat/messages?*")
        await page.reload()
        await expect(words(page)).to_have_count(2)
        await expect(page.get_by_text("Loading your conversation")).to_be_hidden()
        await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        await page.evaluate("navigator.clipboard.writeText('x'.repeat(9000))")
        await page.get_by_label("Your message").press("ControlOrMeta+v")
        await expect(page.get_by_role("alert")).to_contain_text("cut short")


async def test_a_bad_sign_in_is_called_what_it_is(page, bot, tmp_path):
    async with site(bot, page, tmp_path) as web:
        for token in ("nonsense ✓", await web.token("g1") + "x"):
            await expect((await web.visit(token)).get_by_role("alert")).to_contain_text("isn't valid")
        await say(chat := await web.visit(await web.token("nobody")), "hello")
        await expect(chat.get_by_role("alert")).to_contain_text("can't find the account")


async def test_the_demos_mail_outlasts_a_retry_and_its_hint_fits_who_is_signed_in(page, tmp_path):
    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    async with Bot.open(paths.DEMO_FLOWS) as demo, site(demo, page, tmp_path) as web:
        chat = await web.visit(await web.token("8841"))
        await expect(chat.get_by_text("signed in, so no code")).to_be_visible()
        await expect(chat.get_by_text("When asked, be")).to_be_hidden()
        await page.goto(str(web.base_url))
        await say(page, "I was charged twice", "email")
        await page.route("**/chat/messages", lose_the_answer, times=1)
        await say(page, "dana@example.com", "Code: ")
