"""Services done by Claude, and the supervisor, debate and pipeline that are made of them."""

import json

import pytest

from supportbot import Bot
from supportbot.system import paths
from tests.bots.garage import backend
from tests.bots.garage.fixtures import QUOTE, delegation, tree
from tests.support.chatting import Chat, said
from tests.support.fake_api import HANG, Raw, call, start

PLAN = '- consult: workshop.foreman\n- say: "{{ foreman.plan }}"'
OPINION = "- {consult: workshop.opinion, optional: true}\n"


def finish(**result):
    return [call("finish", **result)]


def consult(service, **inputs):
    return call(f"consult_{service.replace('.', '_')}", reason=f"need {service}", inputs=inputs)


def offered(request):
    return [tool["name"] for tool in request["tools"]]


async def test_claude_sees_only_the_inputs_and_returns_a_typed_result(api, garage):
    api.script = [finish(worth_it=True, why="It is nearly new.", open_questions=["What is the mileage?"])]
    turn = await (await garage(OPINION)).say(f"My name is Chidi Eze. {QUOTE}")
    assert "Chidi" not in json.dumps(api.requests) and api.view()["inputs"] == {"plate": "AB-080"}
    assert offered(api.requests[0]) == ["finish"]
    done = delegation(turn)
    assert (done.result, done.open_questions) == (
        {"worth_it": True, "why": "It is nearly new."},
        ["What is the mileage?"],
    )
    assert (done.model_calls, done.tokens, turn.model_calls) == (1, 1120, 1)


async def test_claude_is_told_what_was_wrong_with_its_result(api, garage):
    api.script = ["It is worth it.", finish(worth_it="maybe"), finish(worth_it=False, why="Rust.")]
    turn = await (await garage(OPINION)).say(QUOTE)
    assert "by calling finish" in api.view(1)["last_step"][0] and "why: Field required" in api.view(2)["last_step"][0]
    assert delegation(turn).status == "completed" and "worth it" not in said(turn)


@pytest.mark.parametrize("script", [[finish(worth_it="maybe")] * 3, [Raw(400)], [[call("say", text="Hello")]] * 3])
async def test_a_bad_model_degrades_its_consult_and_no_more(api, garage, script):
    api.script = list(script)
    turn = await (await garage(OPINION + "- say: Moving on.")).say(QUOTE)
    assert (turn.owner, delegation(turn).status) == ("counter", "degraded") and said(turn).startswith("Moving on.")


@pytest.mark.slow
async def test_a_model_call_that_hangs_is_cut_short_and_tried_again(api, garage):
    chat = await garage(OPINION, "limits: {consult_seconds: 2}")
    await chat.bot._model._connect()  # importing the SDK is not the service's time
    api.script = [HANG, finish(worth_it=True, why="Yes.")]
    assert delegation(await chat.say(QUOTE)).status == "completed"


async def test_a_supervisor_decides_step_by_step_from_a_compact_state(api, garage):
    api.script = [[consult("workshop.parts"), consult("workshop.slot")], [call("run_diary")], finish(plan="Thursday.")]
    turn = await (await garage(PLAN)).say(QUOTE)
    assert [each[:3] for each in tree(turn)] == [
        ("h2", None, "workshop.foreman"),
        ("h2.1", "h2", "workshop.parts"),
        ("h2.2", "h2", "workshop.slot"),
    ]
    assert delegation(turn, 1).reason == "Claude: need workshop.parts" and said(turn).startswith("Thursday.")
    assert [len(request["messages"]) for request in api.requests] == [1, 1, 1]
    assert [api.view(step)["steps_left"] for step in range(3)] == [2, 1, 0]
    assert set(api.view()["results"]) == {"parts", "slot", "diary"}
    assert not {"run_reserve", "run_scrap", "say"} & set(offered(api.requests[0]))


async def test_a_supervisor_stops_at_its_step_limit(api, garage):
    api.script = [[consult("workshop.slot")] for _ in range(3)]
    turn = await (await garage(PLAN)).say(QUOTE)
    assert (turn.owner, backend.calls) == ("human", ["diary"] * 2) and "within its 3 steps" in delegation(turn).error


async def test_supervisors_nest_and_a_cycle_comes_back_as_a_failed_consult(api, garage):
    api.script = [[consult("workshop.foreman")], [consult("workshop.manager")], finish(plan="A"), finish(plan="B")]
    turn = await (await garage("- consult: workshop.manager")).say(QUOTE)
    assert [status for *_, status in tree(turn)] == ["completed", "completed", "degraded"]
    assert "circle" in api.view(2)["failed"]["manager"]
    assert [delegation(turn, index).model_calls for index in range(3)] == [4, 2, 0]


async def test_services_share_the_turns_model_calls(api, garage):
    api.script = [[consult("workshop.foreman")], [consult("workshop.slot")]]
    turn = await (await garage("- consult: workshop.manager", "claude: {calls_per_turn: 2}")).say(QUOTE)
    assert (turn.owner, turn.model_calls) == ("human", 2) and "2 model calls" in delegation(turn).error


async def test_claude_can_neither_write_through_a_service_nor_make_up_a_fact_for_one(api, garage):
    calls = [consult("workshop.hold"), consult("workshop.parts", plate="AB-999"), call("run_reserve")]
    api.script = [calls, finish(plan="Ask.")]
    turn = await (await garage(PLAN)).say(QUOTE)
    assert [status for *_, status in tree(turn)] == ["completed", "degraded", "degraded"]
    outcomes = [step["outcome"] for step in api.view()["last_step"]]
    assert backend.calls == [] and "confirmation" in outcomes[0] and "not the known plate" in outcomes[1]


async def test_a_large_result_comes_as_a_summary_and_a_reference_that_can_be_opened(api, garage):
    api.script = [[consult("workshop.visits")], [call("open", ref="results/visits", page=2)], finish(plan="Fine.")]
    await (await garage(PLAN, customer="c7")).say(QUOTE)
    assert api.view(1)["results"]["visits"]["ref"] == "results/visits" and "visit 250" not in json.dumps(api.view(1))
    assert "visit 250 of c7" in api.view(2)["last_step"][0]["outcome"]["text"]


ECHO = "echo: {description: Echoes., inputs: [why], result: [why], steps: [return: {}]}"
REMARK = '- set: {remark: "{{ opinion.why }}"}\n'


@pytest.mark.parametrize(
    ("steps", "then"),
    [
        ("- if: opinion.worth_it\n  then: [run: book]", []),
        ("- if: opinion.worth_it\n  then: [transfer: counter.booking]", []),
        ("- consult: workshop.echo\n- if: echo.why\n  then: [run: book]", []),
        (REMARK, ["print a label"]),
    ],
    ids=["a branch", "a transfer", "another service", "a fact for a later task"],
)
async def test_advice_never_authorises_a_write(api, garage, steps, then):
    api.script = [finish(worth_it=True, why="Go ahead.")]
    chat = await garage(OPINION + steps, services=ECHO)
    assert ((await chat.say(QUOTE, *then)).asking, backend.calls) == ("confirm", [])
    await chat.say("yes")
    assert len(backend.calls) == 1


@pytest.mark.parametrize("steps", [REMARK + "- run: waive", '- set: {plate: "{{ opinion.why }}"}'])
async def test_advice_neither_lifts_a_limit_nor_becomes_an_invalid_fact(api, garage, steps):
    api.script = [finish(worth_it=True, why="yes")]
    turn = await (await garage(OPINION + steps)).say(QUOTE)
    assert (turn.owner, turn.facts["plate"], backend.calls) == ("human", "AB-080", [])


@pytest.mark.parametrize(
    "steps", ['- say: "{{ opinion.why }}"', '- ask: "{{ opinion.why }} All right?"', REMARK + '- say: "{{ remark }}"']
)
@pytest.mark.parametrize(("why", "owner"), [("I have refunded your payment.", "human"), ("It is rusty.", "counter")])
async def test_a_models_words_are_checked_even_when_a_step_shows_them(api, garage, steps, why, owner):
    api.script = [finish(worth_it=True, why=why)]
    turn = await (await garage(OPINION + steps)).say(QUOTE)
    assert (turn.owner, why in said(turn)) == (owner, owner == "counter")


async def test_a_service_cannot_write_what_a_model_picked_from_the_records(api, garage):
    api.script = [finish(worth_it=True, why="AB-080")]
    turn = await (await garage(OPINION + '- {consult: workshop.hold, with: {plate: "{{ opinion.why }}"}}')).say(QUOTE)
    assert (turn.owner, backend.calls) == ("human", [])


async def test_a_record_that_a_model_picked_stays_advice_through_another_service(api, garage):
    api.script = [finish(worth_it=True, why="C4")]
    steps = "- run: book\n" + OPINION + '- consult: workshop.echo\n- set: {remark: "{{ echo.why }}"}\n- run: label'
    assert ((await (await garage(steps, services=ECHO)).say(QUOTE)).asking, backend.calls) == ("confirm", ["reserve"])


async def test_an_owner_consults_by_tool_and_keeps_the_customer(api, garage):
    chat = await garage()
    api.script = [
        [start("counter.other_request", ("plate", "AB-080", "AB-080"))],
        [consult("workshop.parts"), consult("workshop.slot"), consult("workshop.hold")],
        "The part is in stock.",
    ]
    turn = await chat.say("would you happen to have bits for AB-080 lying around")
    assert (turn.owner, [status for *_, status in tree(turn)]) == ("counter", ["completed", "completed", "degraded"])
    assert '"price": 80' in api.feedback() and "reserve" not in backend.calls


@pytest.fixture
async def demo(api):
    async with Bot.open(paths.DEMO_FLOWS) as bot:
        yield bot


async def test_in_the_demo_a_large_refund_is_debated_and_a_note_is_drafted_and_checked(api, demo):
    verdict = {"decision": "refund", "why": "It was a mistake."}
    rounds = [finish(proposal="P1"), finish(objection="O1"), finish(proposal="P2"), finish(objection="O2")]
    api.script = [*rounds, finish(**verdict), finish(draft="Draft."), finish(note="Note.")]
    turn = await Chat(demo, customer="8841").say("Please refund INV-1003")
    arguments = [{key: api.view(n)["inputs"].get(key) for key in ("proposal", "objection")} for n in range(5)]
    assert [list(each.values()) for each in arguments] == [
        [None, None],
        ["P1", None],
        [None, "O1"],
        ["P2", None],
        ["P2", "O2"],
    ]
    assert api.view(6)["inputs"]["draft"] == "Draft."
    advice = turn.handoffs[-1].context.advice
    assert advice == {"verdict": verdict, "handover": {"note": "Note."}}
    assert (turn.owner, turn.model_calls) == ("human", 7) and "refund_invoice" not in [a.name for a in turn.actions]
    assert not any(each.differences for each in await demo.replay("chat"))


async def test_in_the_demo_a_supervisor_takes_a_problem_that_spans_desks(api, demo):
    api.script = [
        [start("account.paid_but_locked_out")],
        [consult("account.access")],
        [consult("billing.standing")],
        finish(cause="unpaid_invoice", evidence="Due."),
    ]
    turn = await Chat(demo, customer="7310").say("I paid and I'm still locked out")
    assert [each[2] for each in tree(turn)] == ["account.investigate", "account.access", "billing.standing"]
    assert (turn.owner, turn.asking, turn.model_calls) == ("billing", "confirm", 4) and "$73.00 is due" in said(turn)


@pytest.mark.parametrize(
    ("customer", "message", "owner", "says"),
    [
        ("7310", "I paid and I'm still locked out", "billing", "$73.00 is due"),
        ("8841", "I paid and I'm still locked out", "account", "a link to get back in"),
        ("8841", "Please refund INV-1003", "human", "over $100"),
    ],
)
async def test_in_the_demo_each_ends_sensibly_without_a_key(demo_bot, customer, message, owner, says):
    turn = await Chat(demo_bot, customer=customer).say(message)
    assert turn.owner == owner and says in said(turn)
