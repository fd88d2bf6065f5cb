"""The chat page, in headless Chromium."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.async_api import expect

from supportbot import Bot, forget
from supportbot.system import paths
from tests.server.browser.conftest import IN_A_BROWSER, MARKUP, options, say, words
from tests.support.abroad import translated_copy
from tests.support.flows import BISTRO, HOTEL
from tests.support.serving import WITH_KEY, serving

pytestmark = IN_A_BROWSER


async def test_a_customer_chats_escalates_hears_from_staff_reloads_and_starts_anew(page, bot):
    async with serving(bot) as web:
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        await page.goto(str(web.base_url))
        await say(page, "When is breakfast?", "seven to ten")
        await say(page, "Let me talk to a person", "passing you to a person")
        await expect(page.get_by_role("status")).to_have_text("Waiting for a person")
        await say(page, MARKUP + "x" * 200, MARKUP)

        desk = bot.desk("Marguerite")
        (escalation,) = await desk.queue()
        await desk.reply(escalation.conversation, f"Hello! {MARKUP}")
        await expect(words(page).last).to_contain_text(f"Hello! {MARKUP}")
        await expect(page.locator("[aria-live=polite]")).to_contain_text("Support team: ")

        shown = await words(page).all_inner_texts()
        await page.reload()
        await expect(words(page)).to_have_text(shown)
        await expect(page.locator("[aria-live=polite]")).to_be_empty()
        await expect(page.locator("main img, main b")).to_have_count(0)
        assert await page.get_by_role("log").evaluate("log => log.scrollWidth <= innerWidth")
        token = await page.evaluate("Object.values(localStorage)[0]")
        assert all(url.startswith(str(web.base_url)) and token not in url for url in urls)

        await desk.hand_back(escalation.conversation)
        await expect(page.get_by_role("status")).to_have_text("Automated assistant")
        await page.get_by_role("button", name="New chat").click()
        await page.get_by_role("button", name="Start anew").click()
        await expect(words(page)).to_have_count(0)
        await say(page, "I need a taxi", "What name")
        assert len(await bot.conversations()) == 2


async def test_the_page_outlasts_a_lost_answer_a_restart_and_an_erasure(page, bot, backend):
    tries = []

    async def lose_the_answer_then_fail(route):
        tries.append(route.request.post_data_json)
        if len(tries) == 1:
            await route.fetch()
            await route.abort()
        elif len(tries) == 2:
            await route.fulfill(status=503, body="A proxy's page")
        else:
            await route.continue_()

    async with serving(bot) as web:
        await page.goto(str(web.base_url))
        await say(page, "Return the deposit for BK-1111", "Shall I return")
        await page.route("**/chat/messages", lose_the_answer_then_fail)
        async with page.expect_response(lambda response: len(tries) == 3 and response.request.method == "POST"):
            await say(page, "yes")
        await page.unroute("**/chat/messages")
        assert tries == [{"text": "yes", "id": tries[0]["id"], "turns_seen": 1, "language": "en"}] * 3
        assert len(backend.made("return_deposit")) == 1
        await expect(page.locator(".words")).to_have_count(4)

    (conversation,) = await bot.conversations()
    await bot.desk("Marguerite").reply(conversation.id, "Written while the server was down.")
    async with serving(bot, port=web.base_url.port):
        await expect(words(page).last).to_contain_text("while the server was down")
        await expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()
        await forget(flows=HOTEL, conversation=conversation.id)
        await say(page, "When is breakfast?", "seven to ten")
        await expect(words(page)).to_have_count(2)


async def test_options_are_text_outlast_a_reload_and_take_the_keyboard(page, edited_hotel, backend):
    label = MARKUP + "x" * 80
    async with Bot.open(edited_hotel("repairs.yaml", "Penthouse", f'"{label}"')) as bot, serving(bot) as web:
        await page.goto(str(web.base_url))
        await say(page, "The TV is broken", "Which floor")
        await expect(page.locator("[aria-live=polite]")).to_contain_text("Suggested replies: Ground; Mezzanine")
        await page.reload()
        await expect(options(page)).to_have_text(["Ground", "Mezzanine", label])
        assert await page.get_by_role("log").evaluate("log => log.scrollWidth <= innerWidth")
        await page.keyboard.type("a draft")
        for key in ("Shift+Tab", "Shift+Tab", "Enter"):
            await page.keyboard.press(key)
        await expect(words(page).last).to_contain_text("What does the screen show?")
        await expect(page.locator("#turns .own").last).to_contain_text("Mezzanine")
        await expect(options(page)).to_have_count(0)
        await expect(page.get_by_label("Your message")).to_be_focused()
        await expect(page.get_by_label("Your message")).to_have_value("a draft")


async def test_a_stale_option_does_nothing(page, bot):
    async def press_twice(button):
        await button.evaluate("button => { button.click(); button.click() }")

    async with serving(bot) as web:
        await page.goto(str(web.base_url))
        await say(page, "The TV is broken", "Which floor")
        earlier = await options(page).last.element_handle()
        await press_twice(options(page).first)
        await say(page, "Snow", "Did that help?")
        await press_twice(earlier)
        await options(page).first.dispatch_event("click", {"detail": 2})  # the second half of a double click

        (conversation,) = await bot.conversations()
        overtaken = await options(page).first.element_handle()
        await bot.desk("Marguerite").reply(conversation.id, "I'll come up.")
        await expect(options(page)).to_have_count(0)
        await press_twice(overtaken)
        await say(page, "Thanks", "Thanks")  # messages go in order, so any other would be there by now
        sent = [turn.text for turn in await bot.history(conversation.id) if turn.text]
        assert sent == ["The TV is broken", "Ground", "Snow", "Thanks"]


async def test_options_are_withdrawn_while_offline_and_in_a_new_chat(page, bot):
    async with serving(bot) as web:
        await page.goto(str(web.base_url))
        await say(page, "Return the deposit for BK-1111", "Shall I return")
        await expect(options(page)).to_have_text(["Yes", "No"])
    await expect(options(page)).to_have_count(0)
    async with serving(bot, port=web.base_url.port):
        await expect(options(page)).to_have_text(["Yes", "No"])
        await page.get_by_role("button", name="New chat").click()
        await page.get_by_role("button", name="Start anew").click()
        await expect(options(page)).to_have_count(0)


async def test_only_an_article_on_the_web_is_linked(page, tmp_path, backend):
    flows = shutil.copytree(HOTEL, tmp_path / "flows")
    (flows / "knowledge").mkdir()
    urls = {"Is there a sauna?": "https://hotel.example/sauna", "Are dogs allowed?": "javascript:alert(1)//https://"}
    for number, (question, url) in enumerate(urls.items()):
        article = f"---\ntitle: {number} {MARKUP}\nurl: {url}\n---\n## {question}\n\nYes, on floor {number}.\n"
        (flows / f"knowledge/{number}.md").write_text(article)
    async with Bot.open(flows) as bot, serving(bot) as web:
        await page.goto(str(web.base_url))
        for number, question in enumerate(urls):
            await say(page, question, f"on floor {number}")
        await page.reload()
        await expect(words(page)).to_have_count(4)
        await expect(page.get_by_role("link")).to_have_text([f"Read “0 {MARKUP}”"])
        await expect(page.get_by_role("link")).to_have_attribute("href", "https://hotel.example/sauna")


async def test_the_demo_can_be_tried_with_its_mailed_code(page):
    async with Bot.open(paths.DEMO_FLOWS) as bot, serving(bot) as web:
        await page.goto(str(web.base_url))
        await page.get_by_role("button", name="I was charged twice").click()
        await say(page, "dana@example.com", "Code: ")
        await page.reload()
        mail = await page.locator(".demo", has_text="Demo mail to dana@example.com").inner_text()
        await say(page, re.search(r"\d{6}", mail)[0], "Shall I refund")
        await expect(page.locator("#turns .own").last).to_contain_text("[secret]")
        await say(page, "yes", "on its way back")


async def test_an_allowed_site_embeds_the_chat_for_its_signed_in_customer(page, bot, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as company:
        threading.Thread(target=company.serve_forever, args=(0.01,), daemon=True).start()
        origin = f"http://127.0.0.1:{company.server_port}"
        async with serving(bot, origins=[origin], guests=False) as web:
            token = (await web.post("/tokens", json={"customer": "g1"}, headers=WITH_KEY)).json()["token"]
            (tmp_path / "index.html").write_text(f'<iframe src="{web.base_url}" name="token:{token}" height="500">')
            await page.goto(origin)
            await say(page.frame_locator("iframe"), "How many points do I have?", "120 points")
            await page.reload()
            await expect(words(page.frame_locator("iframe"))).to_have_count(2)

            await page.goto(str(web.base_url))  # outside a frame, a window's name is anyone's to set
            await page.evaluate("name => { window.name = name }", f"token:{token}")
            await page.reload()
            await expect(page.get_by_role("alert")).to_contain_text("Please sign in")
            await expect(page.get_by_label("Your message")).to_be_disabled()
        company.shutdown()


async def test_the_pages_own_words_follow_the_language(page, tmp_path):
    folder = translated_copy(tmp_path / "flows", BISTRO, ["de", "es"], "encoder: none")
    async with Bot.open(folder) as bistro, serving(bistro) as web:
        await page.goto(f"{web.base_url}?language=de-AT")
        await expect(page.get_by_role("status")).to_have_text("Automatischer Assistent")
        await page.get_by_role("textbox").fill("Hola, tengo una pregunta sobre mi pedido")
        await page.keyboard.press("Enter")
        await expect(page.locator("html")).to_have_attribute("lang", "es")
        await expect(page.get_by_role("button", name="Enviar")).to_be_visible()
