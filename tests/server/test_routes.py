"""The routes, over real HTTP."""

import asyncio
import logging
import re
import threading

import jsonschema
import pytest

from supportbot import Bot, StoreError, demo
from supportbot.config.server import Server as Settings
from supportbot.server import bodies, logs
from supportbot.server.backend import router as backend_routes
from supportbot.server.chat import router as chat_routes
from supportbot.server.errors import ERRORS
from supportbot.server.tokens import grant_of
from tests.support.flows import HOTEL, ROOT
from tests.support.serving import API_KEY, WITH_KEY, bearer, events, refusal, serving, until

pytestmark = pytest.mark.slow

MESSAGES = "/conversations/stay/messages"


@pytest.fixture
async def web(bot):
    async with serving(bot) as client:
        yield client


async def send(web, text, **message):
    return await web.post(MESSAGES, json={"text": text, **message}, headers=WITH_KEY)


async def guest(web):
    return bearer((await web.post("/chat/tokens")).json()["token"])


async def signed_in(web, customer="g1", **options):
    return (await web.post("/tokens", json={"customer": customer, **options}, headers=WITH_KEY)).json()


async def say(web, who, text, **message):
    return await web.post("/chat/messages", json={"text": text, **message}, headers=who)


async def transcript(web, who):
    return [turn["text"] for turn in (await web.get("/chat/messages", headers=who)).json()["turns"]]


async def open_socket(web, head):
    reader, writer = await asyncio.open_connection(web.base_url.host, web.base_url.port)
    writer.write(f"POST {MESSAGES} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {API_KEY}\r\n{head}".encode())
    return reader, writer


async def test_a_message_gets_its_turn_and_a_repeat_runs_nothing(web, bot, backend):
    await send(web, "Return the deposit for BK-1111")
    first, again = [(await send(web, "yes", id="m2")).json() for _ in range(2)]
    assert first == again == (await bot.history("stay"))[-1].model_dump(mode="json")
    assert len(backend.made("return_deposit")) == 1
    assert (await web.get(MESSAGES, params={"after": 1}, headers=WITH_KEY)).json() == {"turns": [first]}
    (handoff,) = (await web.get("/conversations/stay/handoffs", headers=WITH_KEY)).json()["handoffs"]
    assert (handoff["receiver"], handoff["context"]["facts"]["booking"]["value"]) == ("accounts", "BK-1111")
    odd = await web.post("/conversations/shop%2F%C3%A9 1/messages", json={"text": "Hello"}, headers=WITH_KEY)
    assert odd.json()["conversation"] == "shop/é 1"


async def test_a_backends_likely_mistakes_are_refused(web):
    assert (await say(web, bearer("ab" * 32), "Hello")).status_code == 401
    assert "not 'customer_id'" in (await send(web, "Hello", customer_id="g1")).json()["error"]["message"]
    assert (await web.head("/health")).status_code == 200


async def test_a_yes_confirms_no_question_that_was_not_shown(web, backend):
    for path, who in ((MESSAGES, WITH_KEY), ("/chat/messages", await guest(web))):
        await web.post(path, json={"text": "Return the deposit for BK-1111"}, headers=who)
        await web.post(path, json={"text": "yes", "turns_seen": 0}, headers=who)
        assert not backend.made("return_deposit")
        await web.post(path, json={"text": "yes", "turns_seen": 2}, headers=who)
        assert len(backend.made("return_deposit")) == 1
        backend.reset()


async def test_each_route_takes_its_own_credential_only(web, bot):
    paths = (await web.get("/openapi.json")).json()["paths"]
    routes = [(method, path.replace("{id}", "stay")) for path in paths for method in paths[path]]
    token, signed = await guest(web), bearer((await signed_in(web))["token"])
    wrong = [{}, bearer(API_KEY[:-1]), {"Authorization": b"Bearer \xe9.\xe9"}, {"Authorization": f"Basic {API_KEY}"}]
    async with serving(bot, api_key="") as keyless:
        for method, path in set(routes) - {
            ("get", "/health"),
            ("get", "/ready"),
            ("post", "/channels/{channel}"),
            ("post", "/chat/tokens"),
        }:
            is_chat = path.startswith("/chat/")
            for headers in [*wrong, WITH_KEY] if is_chat else [*wrong, token, signed]:
                response = await web.request(method, path, headers=headers)
                assert refusal(response) == (401, "bad_token" if is_chat else "bad_key")
            response = await keyless.request(method, path, headers=signed if is_chat else WITH_KEY)
            assert refusal(response) == ((401, "bad_token") if is_chat else (403, "closed"))
        assert (await say(keyless, token, "Hello")).status_code == 200


async def test_bad_requests_get_one_shape_and_are_not_echoed(web, bot):
    await send(web, "Hello", customer="g1")
    bad = {
        b"MARK": (400, "bad_json"),
        b'["MARK"]': (400, "bad_json"),
        b'{"text": "MARK\xff"}': (400, "bad_json"),
        b'{"text": "MARK\\ud800"}': (400, "bad_json"),
        b"[" * 5000: (400, "bad_json"),
        b'{"MARK": 1}': (400, "no_text"),
        b'{"text": " "}': (400, "no_text"),
        b'{"text": "a", "id": ["MARK"]}': (400, "bad_id"),
        b'{"text": "a", "id": "MARK\\n"}': (400, "bad_id"),
        b'{"text": "a", "conversation": "MARK"}': (400, "bad_id"),
        b'{"text": "a", "turns_seen": "MARK"}': (400, "bad_input"),
        b'{"text": "a", "turns_seen": 99999999999999999999}': (400, "bad_input"),
        b'{"text": "a", "customer": "g2"}': (409, "wrong_customer"),
        b'{"text": "%s"}' % (b"MARK" * 2001): (413, "too_long"),
    }
    answers = [(await web.post(MESSAGES, content=body, headers=WITH_KEY), want) for body, want in bad.items()]
    stranger = {"text": "a", "customer": "MARK"}
    answers += [
        (await web.post("/conversations/new/messages", json=stranger, headers=WITH_KEY), (422, "unknown_customer")),
        (await web.post("/tokens", json={"customer": ""}, headers=WITH_KEY), (400, "bad_id")),
        (await web.post("/tokens", json={"customer": "g1", "minutes": 1e99}, headers=WITH_KEY), (400, "bad_input")),
        (await web.get("/conversations/MARK%00/events", headers=WITH_KEY), (400, "bad_id")),
        (await web.get("/conversations/stay/events?after=MARK", headers=WITH_KEY), (400, "bad_input")),
        (await web.get("/MARK"), (404, "not_found")),
        (await web.get("/static/MARK"), (404, "not_found")),
        (await web.delete(MESSAGES), (405, "bad_method")),
    ]
    assert [refusal(response) for response, _ in answers] == [want for _, want in answers]
    assert not any("MARK" in response.text for response, _ in answers)
    assert len(await bot.history("stay")) == 1


async def test_a_body_is_refused_before_it_has_all_arrived(web, monkeypatch):
    async def status_after(head):
        reader, writer = await open_socket(web, head)
        status = (await reader.readline()).split()[1]
        writer.close()
        return status

    assert await status_after("Content-Length: 200001\r\n\r\n") == b"413"
    assert await status_after("Transfer-Encoding: chunked\r\n\r\n" + f"10000\r\n{'x' * 65536}\r\n" * 4) == b"413"
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.01)
    assert await status_after("Content-Length: 20\r\n\r\n{") == b"408"


async def test_a_browser_sees_only_what_was_said_in_its_own_conversation(web, bot):
    ines, other = await guest(web), await guest(web)
    await say(web, ines, "My card is 4111 1111 1111 1111, I want a person", conversation="stay", customer="g1")
    (conversation,) = await bot.conversations()
    assert conversation.id.startswith("web-") and conversation.customer_id is None
    await bot.desk("Marguerite").reply(conversation.id, "I'm here.")
    await bot.desk("Marguerite").close(conversation.id)
    seen = await web.get("/chat/messages", headers=ines)
    turns = seen.json()["turns"]
    public = {"id", "number", "at", "text", "replies", "options", "articles", "with_person", "language"}
    assert {key for turn in turns for key in turn} == public
    assert [turn["with_person"] for turn in turns] == [True, True, False]
    assert not any(private in seen.text for private in ("Marguerite", "4111", conversation.id))
    async with web.stream("GET", "/chat/events", headers=ines) as response:
        stream = events(response)
        assert [(await anext(stream))["data"] for _ in turns] == turns
    assert await transcript(web, other) == []
    assert refusal(await web.get("/chat/messages", headers=bearer(conversation.id))) == (401, "bad_token")


async def test_a_browser_gets_options_and_articles_but_no_reading(demo_bot):
    async with serving(demo_bot) as web:
        who = await guest(web)
        quoted, unsure = [(await say(web, who, text)).json() for text in ("Are my notes encrypted?", "money")]
        assert quoted["articles"] == [{"title": "Privacy and security", "heading": quoted["text"], "url": None}]
        assert unsure["options"][-1] == {"label": "None of these", "text": "None of these", "leads_to": None}
        assert (await web.get("/chat/messages", headers=who)).json()["turns"] == [quoted, unsure]
        assert "reading" not in unsure and (await send(web, "money")).json()["reading"]


def test_a_token_of_the_first_release_is_still_valid():
    assert grant_of((ROOT / "tests/released/token.txt").read_text().strip(), "key").customer == "g1"


async def test_a_customers_token_signs_them_in_to_their_session(web, bot):
    grant = await signed_in(web, session="s1")
    turn = (await say(web, bearer(grant["token"]), "How many points do I have?", customer="g2")).json()
    assert "120 points" in turn["replies"][0]["text"] and len(await bot.history(grant["conversation"])) == 1
    later = [await signed_in(web, session="s1"), await signed_in(web, "g2", session="s1"), await signed_in(web)]
    assert [len(await transcript(web, bearer(each["token"]))) for each in later] == [1, 0, 0]
    payload, signature = later[1]["token"].split(".")[0], grant["token"].split(".")[1]
    for altered in (f"{payload}.{signature}", payload, f"{payload}."):
        assert refusal(await web.get("/chat/messages", headers=bearer(altered))) == (401, "bad_token")


async def test_a_token_that_expires_ends_its_stream(web):
    who = bearer((await signed_in(web, minutes=0.005))["token"])
    await web.get("/chat/events", headers=who)  # returns only once the stream has ended
    assert refusal(await say(web, who, "Hello")) == (401, "expired_token")


async def test_guests_can_be_turned_away(web, bot):
    earlier = await guest(web)
    async with serving(bot, guests=False) as members:
        assert refusal(await members.post("/chat/tokens")) == (403, "no_guests")
        assert refusal(await say(members, earlier, "Hello")) == (403, "no_guests")
        assert (await say(members, bearer((await signed_in(web))["token"]), "Hello")).status_code == 200


async def test_a_stream_resumes_and_carries_the_turns_of_another_server(web):
    await send(web, "Hello")
    await send(web, "I need a taxi")
    async with (
        Bot.open(HOTEL) as second_bot,
        serving(second_bot) as second,
        second.stream("GET", "/conversations/stay/events", headers=WITH_KEY | {"Last-Event-ID": "1"}) as response,
    ):
        stream = events(response)
        assert (await anext(stream))["data"]["text"] == "I need a taxi"
        turn = (await send(web, "Kofi Mensah")).json()
        assert await anext(stream) == {"event": "turn", "id": "3", "data": turn}


async def test_a_client_that_leaves_does_not_cancel_its_turn(web, bot, backend):
    await send(web, "I need a taxi for tomorrow, my name is Kofi Mensah")
    backend.faults["book_taxi"] = (may_finish := threading.Event()).wait
    _, writer = await open_socket(web, 'Content-Length: 15\r\n\r\n{"text": "yes"}')
    await until(lambda: backend.made("book_taxi"))
    writer.transport.abort()
    await web.get("/health")  # by now the server has seen it go
    may_finish.set()
    turn = await anext(bot.follow("stay", after=1))
    assert [action.status for action in turn.actions] == ["done"] and len(backend.made("book_taxi")) == 1


async def test_browsers_are_limited_by_conversation_and_by_address_and_the_key_apart(bot):
    limits = {"conversation_messages_per_minute": 1, "address_requests_per_minute": 5, "key_requests_per_second": 1}
    async with serving(bot, **limits) as web:
        first, second = await guest(web), await guest(web)
        answers = [await say(web, who, "Hello") for who in (first, first, second)]
        assert [answer.status_code for answer in answers] == [200, 429, 200]
        assert 0 < int(answers[1].headers["Retry-After"]) <= 60
        assert refusal(await web.post("/chat/tokens")) == (429, "rate_limited")
        assert (await web.post("/chat/tokens", headers={"X-Forwarded-For": "192.0.2.7"})).status_code == 200
        burst = await asyncio.gather(*(web.get(MESSAGES, headers=WITH_KEY) for _ in range(10)))
        assert {answer.status_code for answer in burst} == {200, 429}


async def test_a_stream_holds_its_place_only_while_it_is_open(bot):
    async with serving(bot, streams=2, streams_per_address=1) as web:
        who = await guest(web)
        elsewhere, third = (who | {"X-Forwarded-For": address} for address in ("192.0.2.7", "192.0.2.8"))
        async with web.stream("GET", "/chat/events", headers=who):
            assert refusal(await web.get("/chat/events", headers=who)) == (429, "too_many_streams")
            async with (
                web.stream("GET", "/chat/events", headers=elsewhere) as second,
                web.stream("GET", "/conversations/stay/events", headers=WITH_KEY) as backends,
            ):
                assert second.status_code == backends.status_code == 200
                assert refusal(await web.get("/chat/events", headers=third)) == (429, "too_many_streams")
        await until(lambda: web.site.browser_streams.count == web.site.key_streams.count == 0)


async def test_a_database_that_fails_gets_503_and_keeps_its_name_to_itself(web, bot, monkeypatch):
    assert (await web.get("/health")).json() == {"status": "ok"}

    async def fail(*_):
        raise StoreError("The database /srv/private.db can't be used.")

    monkeypatch.setattr(bot._store, "events", fail)
    monkeypatch.setattr(bot._store, "enqueue", fail)
    for response in (await web.get("/health"), await say(web, await guest(web), "Hello")):
        assert refusal(response) == (503, "store_unavailable")
        assert "private" not in response.text and response.headers["Retry-After"]
    assert (await web.get("/conversations/stay/events", headers=WITH_KEY)).text == ""


async def test_the_log_holds_nothing_of_the_customers(web, bot, backend, caplog, monkeypatch):
    quoted = "wake me at sunrise"

    def fail(*_, **__):
        raise ValueError(quoted)

    monkeypatch.setattr(caplog.handler, "formatter", logs.PrivateFormatter())
    caplog.set_level(logging.INFO, logs.__name__)
    backend.faults["look_up"] = fail
    await send(web, "Which room is BK-1111?")
    monkeypatch.setattr(bot, "send", fail)
    who = await guest(web)
    crash = await say(web, who, "Hello")
    assert refusal(crash) == (500, "internal") and "sunrise" not in crash.text
    logging.getLogger("an_action").warning("Mailing %s", "ines@example.org")
    await until(lambda: "Exception in ASGI" in caplog.text)
    for said in ("POST /conversations/{id}/messages 200", "look_up broke off: ValueError", "Mailing [email]"):
        assert said in caplog.text
    assert not re.search(f"sunrise|BK-1111|stay|{API_KEY}|{who['Authorization'][7:]}", caplog.text)


async def test_only_the_allowed_origins_may_frame_or_call(bot):
    async with serving(bot, origins=["https://Hotel.example:443/"]) as web:
        policy = (await web.get("/")).headers["Content-Security-Policy"]
        assert policy.endswith("frame-ancestors 'self' https://hotel.example") and "unsafe" not in policy
        for origin, allowed in (("https://hotel.example", "https://hotel.example"), ("https://other.example", None)):
            asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
            preflight = await web.options("/chat/messages", headers={"Origin": origin, **asking})
            refused = await web.get("/chat/messages", headers={"Origin": origin})
            assert {each.headers.get("Access-Control-Allow-Origin") for each in (preflight, refused)} == {allowed}


async def test_a_real_bot_shows_no_mail(web, backend):
    who = await guest(web)
    await say(web, who, "How many points do I have?")
    backend.faults["send_code"] = lambda: demo.mail.send("ines@example.org", "Your code", "Code: 123456")
    response = await say(web, who, "ines@example.org")
    assert backend.codes and "demo" not in response.text + (await web.get("/")).text.lower()


async def test_the_demo_shows_each_visitor_their_own_mail(demo_bot):
    async with serving(demo_bot) as web:

        async def notes_for(address):
            turn = (await say(web, await guest(web), f"I was charged twice, my email is {address}")).json()
            return [note["title"] for note in turn["demo_notes"]]

        notes = await asyncio.gather(*map(notes_for, ("dana@example.com", "sam@example.com", "me@example.net")))
    assert notes == [["Demo mail to dana@example.com"], ["Demo mail to sam@example.com"], ["Demo hint"]]


async def test_openapi_describes_what_the_routes_answer(web):
    api = (await web.get("/openapi.json")).json()
    who, page = await guest(web), (await web.get("/docs")).text
    assert "<script" not in page and "http" not in page
    for path, operations in api["paths"].items():
        for method, operation in sorted(operations.items(), reverse=True):  # a message first, so that there are turns
            assert f"{method.upper()} {path}" in page
            assert list(operation["responses"]["4XX"]["content"]) == ["application/json"]
            headers = who if path.startswith("/chat") else WITH_KEY
            body = {"text": "I need a taxi", "customer": "g1", "turn": 1} if "requestBody" in operation else None
            if path.startswith("/channels"):
                continue
            async with web.stream(method, path.replace("{id}", "stay"), headers=headers, json=body) as response:
                described = operation["responses"][str(response.status_code)]["content"]
                if stream := described.get("text/event-stream"):
                    schema = stream["itemSchema"]["properties"]["data"]["contentSchema"]
                    answer = (await anext(events(response)))["data"]
                else:
                    await response.aread()
                    schema, answer = described[response.headers["Content-Type"]]["schema"], response.json()
            jsonschema.validate(answer, {**schema, "components": api["components"]})


def test_the_manual_lists_every_route_error_and_setting():
    page = (ROOT / "docs/server.md").read_text(encoding="utf-8")
    routes = [f"{min(route.methods)} {route.path_format}" for route in (*backend_routes.routes, *chat_routes.routes)]
    assert [name for name in (*routes, *ERRORS, *Settings.model_fields) if f"`{name}`" not in page] == []
