"""Services done by steps: what they get and return, and that no failure of theirs gets out."""

import asyncio

import pytest

from supportbot import Bot, ConfigError, Declined
from supportbot.config.loader import load_flows
from supportbot.system import paths
from tests.bots.garage import backend
from tests.bots.garage.fixtures import QUOTE, delegation, flows_with, tree
from tests.support.chatting import Chat, said

OPTIONAL = """
- {consult: workshop.parts, optional: true}
- say: "{{ parts.price if parts else 'No price yet' }}."
"""
HOLD = """
- {consult: workshop.hold, optional: true}
- say: "Shelf {{ hold.shelf or 'unknown' }}."
"""


async def hang():
    await asyncio.Event().wait()


async def junk():
    return {"in_stock": "perhaps", "price": 5}


def at_first(behaviour, name):
    async def once():
        del backend.instead[name]
        return await behaviour()

    backend.instead[name] = once


async def test_consults_run_at_once_and_the_sender_stays_the_owner(garage):
    both_started = asyncio.Barrier(2)

    async def meet():
        await both_started.wait()

    backend.instead.update(stock=meet, diary=meet)
    turn = await (await garage()).say(QUOTE)
    assert said(turn).startswith("80 on 2027-03-04.")
    assert (turn.owner, {reply.agent for reply in turn.replies}) == ("counter", {"counter"})
    assert tree(turn) == [("h2", None, "workshop.parts", "completed"), ("h3", None, "workshop.slot", "completed")]
    assert [(run.name, run.status) for run in turn.actions] == [("stock", "done"), ("diary", "done")]


async def test_a_service_gets_only_its_inputs_and_returns_only_its_result(garage):
    turn = await (await garage()).say("My name is Chidi Eze. I need a quote for AB-150")
    parts, slot = delegation(turn, 0), delegation(turn, 1)
    assert "name" in turn.facts and "name" in parts.context.already_asked
    assert (set(parts.context.facts), slot.context.facts) == ({"plate"}, {})
    assert (parts.result, parts.open_questions) == ({"in_stock": True, "price": 150}, ["Is a used part all right?"])
    assert (parts.kind, parts.sender, parts.receiver, parts.task_id) == ("delegation", "counter", "workshop", "t1")


async def test_each_stage_of_a_pipeline_gets_the_result_of_the_one_before(garage):
    chat = await garage("""
        - consult: workshop.parts
        - consult: workshop.total
        - consult:
            - {service: workshop.total, as: doubled, with: {price: "{{ total.sum * 2 }}"}}
            - {service: workshop.total, as: bare, with: {price: 0}}
        - say: "{{ total.sum }}, {{ doubled.sum }}, {{ bare.sum }}."
    """)
    assert said(await chat.say(QUOTE)).startswith("130, 310, 50.")


async def test_a_correction_voids_what_was_consulted(garage):
    chat = await garage("""
        - consult: workshop.parts
        - ask: "Is {{ parts.price }} all right?"
    """)
    assert "Is 90 all right?" in said(await chat.say(QUOTE, "sorry, I meant AB-090"))


@pytest.mark.parametrize("fault", [hang, junk])
async def test_a_time_out_or_an_invalid_result_is_tried_again(garage, fault):
    at_first(fault, "stock")
    turn = await (await garage(OPTIONAL, "limits: {consult_seconds: 0.5}")).say(QUOTE)
    assert (delegation(turn).status, backend.calls) == ("completed", ["stock", "stock"])


@pytest.mark.parametrize(("fault", "error"), [(hang, "timed out"), (junk, "not valid: in_stock")])
async def test_after_the_last_try_an_optional_consult_is_degraded_and_the_task_goes_on(garage, fault, error):
    backend.instead["stock"] = fault
    turn = await (await garage(OPTIONAL, "limits: {tries: 2, consult_seconds: 0.5}")).say(QUOTE)
    assert (turn.owner, delegation(turn).status, backend.calls) == ("counter", "degraded", ["stock"] * 2)
    assert error in delegation(turn).error and said(turn).startswith("No price yet.")


async def test_a_required_consult_that_fails_goes_to_a_person_with_what_the_others_found(garage):
    async def break_off():
        raise ConnectionResetError("the line is dead")

    backend.instead["stock"] = break_off
    turn = await (await garage()).say(QUOTE)
    assert [status for *_, status in tree(turn)] == ["failed", "completed"]
    escalation = turn.handoffs[-1]
    assert turn.owner == "human" and "the line is dead" in escalation.reason and "dead" not in said(turn)
    assert escalation.context.advice == {"slot": {"day": "2027-03-04"}}


async def test_the_owner_tells_the_customer_why_a_services_action_declined(garage):
    async def decline():
        raise Declined("We don't know that car.")

    backend.instead["diary"] = decline
    turn = await (await garage("- consult: workshop.outer", services=LOOPS)).say(QUOTE)
    assert turn.owner == "counter" and said(turn).startswith("We don't know that car.")


@pytest.mark.parametrize("step", ["workshop.total, with: {price: plenty}", "workshop.parts, with: {plate: ../AB-123}"])
async def test_an_invalid_request_is_logged_and_never_runs(garage, step):
    turn = await (await garage(f"- {{consult: {step}}}")).say(QUOTE)
    assert (turn.owner, backend.calls) == ("human", []) and delegation(turn).error.startswith(
        "the request is not valid"
    )


async def test_a_correction_after_a_write_is_told_that_the_write_stands(garage):
    turn = await (await garage("- consult: workshop.hold\n- ask: Happy?")).say(QUOTE, "sorry, I meant AB-090")
    assert "already gone ahead with AB-080" in said(turn) and backend.calls.count("reserve") == 1


@pytest.mark.parametrize(("customer", "status"), [(None, "degraded"), ("c7", "completed")])
async def test_a_service_needs_identity_like_anyone_else(garage, customer, status):
    turn = await (await garage("- {consult: workshop.visits, optional: true}", customer=customer)).say(QUOTE)
    assert (delegation(turn).status, delegation(turn).context.customer_id) == (status, customer)
    assert backend.calls == ["history"] * bool(customer)


async def test_a_large_result_reaches_a_person_as_a_summary_and_is_logged_whole(garage):
    async def more():
        return {"visits": ["an oil change"] * 2000}

    backend.instead["history"] = more
    turn = await (await garage("- consult: workshop.visits\n- escalate: look", customer="c7")).say(QUOTE)
    advice = turn.handoffs[-1].context.advice["visits"]
    assert advice["ref"] == "results/visits" and "and 1998 more" in advice["summary"]
    assert len(delegation(turn).result["visits"]) == 2000


LOOPS = """
ping: {description: Pings., result: {sum: number}, steps: [{consult: pong}]}
pong: {description: Pongs., result: {sum: number}, steps: [{consult: ping}]}
outer: {description: Outer., result: {day: date}, steps: [{consult: inner}]}
inner: {description: Inner., result: {day: date}, steps: [{consult: slot}]}
hasty: {description: Hasty., result: {day: date}, timeout: 0.1, steps: [{consult: slot}]}
"""


async def test_a_cycle_is_caught(garage):
    turn = await (await garage("- consult: workshop.ping", services=LOOPS)).say(QUOTE)
    assert [each[:2] for each in tree(turn)] == [("h2", None), ("h2.1", "h2"), ("h2.1.1", "h2.1")]
    assert turn.owner == "human" and "circle: workshop.ping → workshop.pong → workshop.ping" in turn.handoffs[-1].reason


@pytest.mark.parametrize(
    ("limits", "error"), [("{depth: 3}", None), ("{depth: 2}", "nested 2 deep"), ("{consults: 2}", "2 consults")]
)
async def test_consults_nest_within_the_limits(garage, limits, error):
    turn = await (await garage("- consult: workshop.outer", f"limits: {limits}", LOOPS)).say(QUOTE)
    outer = delegation(turn)
    assert error in outer.error if error else outer.result == {"day": "2027-03-04"}


async def test_a_time_out_stops_the_consults_within_and_logs_them(garage):
    backend.instead["diary"] = hang
    turn = await (await garage("- consult: workshop.hasty", "limits: {tries: 2}", LOOPS)).say(QUOTE)
    assert [(id, status) for id, _, _, status in tree(turn)] == [(id, "failed") for id in ("h2", "h2.1", "h2.2")]


async def test_a_service_that_needs_claude_is_degraded_without_a_key(garage):
    turn = await (await garage("- {consult: workshop.opinion, optional: true}\n- escalate: decide")).say(QUOTE)
    assert (delegation(turn).status, delegation(turn).error) == ("degraded", "it needs Claude")
    assert turn.handoffs[-1].context.open_questions == []


async def test_another_try_does_not_repeat_a_write(garage):
    at_first(hang, "stock")
    turn = await (await garage(HOLD, "limits: {consult_seconds: 1}")).say(QUOTE)
    assert backend.calls == ["reserve", "stock", "stock"] and said(turn).startswith("Shelf C4.")


async def test_a_write_that_outlasts_its_service_is_waited_for_and_recorded(tmp_path):
    async def slowly():
        await asyncio.sleep(0.5)

    backend.reset()
    backend.instead["reserve"] = slowly
    async with Bot.open(flows_with(tmp_path / "garage", HOLD, "limits: {tries: 1, consult_seconds: 0.2}")) as bot:
        turn = await bot.send(QUOTE)
    assert (delegation(turn).status, [(run.name, run.status) for run in turn.actions]) == (
        "degraded",
        [("reserve", "done")],
    )


async def test_a_write_in_doubt_goes_to_a_person_even_from_an_optional_consult(garage):
    async def break_off():
        raise ConnectionResetError

    backend.instead["reserve"] = break_off
    turn = await (await garage(HOLD)).say(QUOTE)
    assert (turn.owner, backend.calls) == ("human", ["reserve"])
    assert "Did reserve take effect" in turn.handoffs[-1].context.open_questions[0]


@pytest.mark.parametrize(("during", "owner"), [("reserve", "human"), ("stock", "counter")])
@pytest.mark.slow
async def test_a_crash_in_a_service_never_repeats_its_write(tmp_path, during, owner):
    backend.reset()
    reached = asyncio.Event()

    async def stall():
        reached.set()
        await hang()

    at_first(stall, during)
    async with Bot.open(flows_with(tmp_path / "garage", HOLD)) as bot:
        sending = asyncio.create_task(bot.send(QUOTE, "chat", id="m1"))
        await reached.wait()
        for task in asyncio.all_tasks():
            if task.get_coro().__name__ in ("_send", "_write_for_service"):  # these outlive their caller, but no crash
                task.cancel()
        await asyncio.wait([sending])
        turn = await bot.send(QUOTE, "chat", id="m1")
    assert (turn.owner, backend.calls.count("reserve")) == (owner, 1)


async def test_a_take_over_stops_a_service_from_writing(garage):
    late = "late: {description: Late., inputs: {plate: text}, result: {shelf: text}, steps: [run: diary, run: reserve]}"
    chat = await garage("- consult: workshop.late", services=late)

    async def claim():
        await chat.bot._store.claim("chat", "Ana")

    backend.instead["diary"] = claim
    turn = await chat.say(QUOTE)
    assert (turn.owner, turn.staff, backend.calls) == ("human", "Ana", ["diary"])


@pytest.mark.parametrize(
    ("steps", "service", "mistake"),
    [
        ("- consult: workshop.prats", "", "unknown service 'workshop.prats'; did you mean 'workshop.parts'?"),
        ("- {consult: workshop.total, with: {prize: 1}}", "", "unknown input 'prize'; did you mean 'price'?"),
        ("- consult: workshop.parts\n- say: '{{ parts.prize }}'", "", "unknown value 'prize'; did you mean 'price'?"),
        ("- say: '{{ parts.price }}'\n- consult: workshop.parts", "", "'parts' is used before it has run"),
        ("- say: '{{ parts.price }}'", "", "nothing here is called 'parts'"),
        ("- consult: [workshop.slot, workshop.slot]", "", "another name with 'as'"),
        ("- return: {}", "", "only a service can return"),
        (None, "steps: [say: Hello]", "never turns to the customer"),
        (None, "inputs: {plate: text}, steps: [run: scrap]", "needs the customer's confirmation"),
        (None, "steps: [run: stock]", "does not get 'plate'"),
        (None, "steps: [return: {sum: '{{ name }}'}]", "does not get 'name'"),
        (None, "steps: [return: {some: 1}]", "unknown result value 'some'"),
        (None, "consults: slot, steps: [run: diary]", "'consults' is for a service that Claude does"),
        (None, "inputs: {size: choice}", "has choices"),
    ],
)
def test_mistakes_are_reported_with_a_remedy(tmp_path, steps, service, mistake):
    services = service and f"extra: {{description: Extra., result: {{sum: number}}, {service}}}"
    with pytest.raises(ConfigError) as error:
        load_flows(flows_with(tmp_path / "garage", steps, services=services))
    assert [mistake in problem for problem in error.value.problems] == [True], error.value.problems


@pytest.mark.parametrize(
    ("steps", "services", "warning"),
    [
        ("- consult: workshop.visits", "", "add '- verify: identity'"),
        ("- {consult: workshop.parts, optional: true}\n- say: '{{ parts.price }}'", "", "put this under 'if: parts'"),
        (None, LOOPS, "can lead back here"),
    ],
)
def test_what_would_send_a_customer_to_a_person_is_warned_of(tmp_path, steps, services, warning):
    assert any(warning in each for each in load_flows(flows_with(tmp_path / "a", steps, services=services)).warnings)
    assert not any(warning in each for each in load_flows(flows_with(tmp_path / "b")).warnings)


async def test_in_the_demo_tech_finds_a_suspension_and_keeps_the_customer(demo_bot, run):
    turn = await Chat(demo_bot, customer="7310").say("Nothing is syncing any more")
    assert (turn.owner, turn.asking) == ("tech", None) and "suspended for the unpaid invoice INV-2002" in said(turn)
    assert [each[2:] for each in tree(turn)] == [("billing.standing", "completed"), ("account.access", "completed")]
    log = run("log", "chat", "--flows", paths.DEMO_FLOWS).stdout
    assert "h2 tech → billing.standing (completed delegation, " in log and " ms, 0 tokens)" in log
    assert (await Chat(demo_bot, "other", "8841").say("Nothing is syncing any more")).asking == "device"
