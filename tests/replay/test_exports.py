"""History and examples from the services that a team already uses."""

import json
from contextlib import closing
from datetime import UTC, datetime

import pytest

from supportbot import SupportbotError
from supportbot.config.examples import read_examples
from supportbot.config.loader import load_flows
from supportbot.replay.history import History
from supportbot.replay.messages import ColumnNames, parse_timestamp
from tests.support.flows import HOTEL

AT, STAMP = datetime(2026, 3, 2, 9, tzinfo=UTC), 1772442000
SAID = [("customer", "I need a taxi & fast"), ("other", "For when?"), ("customer", "Tomorrow")]
ASKS, RICH = "I need a taxi &amp; fast", "<div><p>I need a <b>taxi</b> &amp; fast</p></div>"


def zendesk(author, minute, **more):
    return {
        "id": minute,
        "type": "Comment",
        "author_id": author,
        "public": True,
        "created_at": f"2026-03-02T09:0{minute}:00Z",
        **more,
    }


def intercom(kind, body, minute, part_type="comment"):
    return {
        "part_type": part_type,
        "body": body,
        "author": {"type": kind, "id": kind},
        "created_at": STAMP + 60 * minute,
    }


def chatwoot(kind, content, minute, **more):
    return {
        "id": minute,
        "content": content,
        "message_type": kind,
        "conversation_id": 7,
        "created_at": STAMP + 60 * minute,
        **more,
    }


def slack(user, text, minute, **more):
    return {
        "type": "message",
        "user": user,
        "text": text,
        "ts": f"{STAMP + 60 * minute}.000000",
        "thread_ts": f"{STAMP}.000000",
        **more,
    }


COMMENTS = [
    zendesk(5, 0, html_body=RICH),
    zendesk(8, 1, body="Psst", public=False),
    zendesk(8, 2, body="For when?"),
    zendesk(5, 3, plain_body="Tomorrow"),
]
PARTS = [
    intercom("admin", None, 1, "assignment"),
    intercom("admin", "<p>Psst</p>", 1, "note"),
    intercom("admin", "<p>For when?</p>", 2),
    intercom("user", "<p>Tomorrow</p>", 3),
]
CONVERSATION = {
    "type": "conversation",
    "id": "7",
    "created_at": STAMP,
    "source": {"body": RICH, "author": {"type": "lead"}},
    "conversation_parts": {"conversation_parts": PARTS},
}
MESSAGES = [
    chatwoot(0, SAID[0][1], 0),
    chatwoot(2, "Assigned", 1),
    chatwoot(1, "Psst", 1, private=True),
    chatwoot(1, "For when?", 2),
    chatwoot(0, "Tomorrow", 3),
]
TWEETS = f"""tweet_id,author_id,inbound,created_at,text,response_tweet_id,in_response_to_tweet_id
3,115,True,Mon Mar 02 09:03:00 +0000 2026,@Hotel Tomorrow,,2.0
2,Hotel,False,Mon Mar 02 09:02:00 +0000 2026,@115 For when?,3,1.0
9,Hotel,False,Mon Mar 02 09:02:00 +0000 2026,Our roof is open!,,
1,115,True,Mon Mar 02 09:00:00 +0000 2026,@Hotel {ASKS},2,
"""
FILES = {
    "Zendesk comments": {"7.json": {"comments": COMMENTS[::-1], "next_page": None}},
    "Zendesk tickets": {"all.ndjson": {"id": 7, "requester": {"id": 5}, "comments": COMMENTS}},
    "Intercom": {"a.json": CONVERSATION},
    "Intercom list": {"a.json": {"type": "conversation.list", "conversations": [CONVERSATION]}},
    "Chatwoot": {"a.json": {"meta": {}, "payload": MESSAGES}},
    "Chatwoot list": {"a.json": {"data": {"payload": [{"id": 7, "messages": MESSAGES}]}}},
    "Slack": {
        "help/2026-03-02.json": [slack("U1", "joined", 0, subtype="channel_join"), slack("U1", f"<@U2> {ASKS}", 0)],
        "help/2026-03-03.json": [slack("U2", "For when?", 2), slack("U1", "<https://a.example|Tomorrow>", 3)],
    },
    "a threaded table": {"a.csv": TWEETS},
    "a threaded table with decimal commas": {
        "a.csv": TWEETS.replace("&amp;", "&").replace(",", ";").replace(".0", ",0")
    },
    "a table of tickets": {
        "a.csv": f'Ticket ID;Author;Body;Created at\n7;Inês;"{RICH}";2026-03-02 09:00\n'
        "7;Ana;For when?;2026-03-02 09:02\n7;Inês;Tomorrow;2026-03-02 09:03\n"
    },
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return [folder / name for name in files]


@pytest.mark.parametrize("service", FILES)
def test_each_export_gives_the_same_conversation(tmp_path, service):
    with closing(History(ColumnNames())) as history:
        for path in written(tmp_path, FILES[service]):
            history.add(path)
        [(_, messages)] = history.conversations()
    assert [(each.role, each.text) for each in messages] == SAID and messages[0].at == AT


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-03-02T10:00+01:00", AT),
        (STAMP * 1000, AT),
        ("2 March 2026 9:00", AT),
        ("02/03/2026 9:00", None),
        ("9:00", None),
    ],
)
def test_a_time_is_used_only_if_it_can_be_read_in_one_way(text, moment):
    assert parse_timestamp(text) == moment


def test_unclear_times_get_one_warning(tmp_path, caplog):
    table = "speaker,text,timestamp\ncustomer,Hi,02/03/2026 9:00\nagent,Hello,02/03/2026 9:01\n"
    with closing(History(ColumnNames())) as history:
        history.add(*written(tmp_path, {"a.csv": table}))
    [warning] = caplog.messages
    assert "a.csv:2: '02/03/2026 9:00' is not one clear date" in warning


def test_times_are_replayed_and_a_bad_file_stops_no_other(tmp_path, run):
    written(folder := tmp_path / "export", {"a.json": {"comments": [3]}, "b.json": CONVERSATION, "c.json": "{"})
    done = run("replay", folder, "--flows", HOTEL, "--json")
    assert json.loads(done.stdout.splitlines()[-1])["facts"]["day"] == "2026-03-03"
    assert (
        done.returncode == 2 and "a.json:1: it looks like" in done.stderr and "c.json:1: not valid JSON" in done.stderr
    )


NLU = """version: "3.1"
nlu:
- intent: faq/late_checkout
  examples: |
    - can I stay until [noon](time)?
    - leave at [two]{"entity": "time", "value": "14:00"}
- synonym: noon
  examples: |
    - midday
- intent: out_of_scope
  examples:
  - text: |
      who won the match
    metadata: {sentiment: neutral}
"""


def test_rasas_examples_and_any_columns_are_read(edited_hotel, run):
    intent = "intents:\n  late: {examples_from: {file: nlu.yml, labels: faq/late_checkout}}\n"
    intent += "  early: {examples_from: {file: own.csv, text: Words, intent: Tag}}\n"
    folder = edited_hotel("accounts.yaml", "intents:\n", intent)
    nlu, table = written(folder, {"nlu.yml": NLU, "own.csv": "Tag;Words\nEarly;check in at dawn\nx;y\n"})
    intents = load_flows(folder).specialists["accounts"].intents
    assert intents["late"].examples == ("can I stay until noon?", "leave at two")
    assert intents["early"].examples == ("check in at dawn",)
    assert [row["intent"] for row in read_examples(nlu)][-1] == "oos"
    routed = run("route", "check in at dawn", "--train", table, "--text-column", "words", "--intent-column", "tag")
    assert "Early" in routed.stdout


@pytest.mark.parametrize(("text", "cause"), [("nlu: [", "not valid YAML"), ("stories: []", "no list under 'nlu'")])
def test_a_bad_rasa_file_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SupportbotError, match=f"nlu.yml.*{cause}"):
        [*read_examples(*written(tmp_path, {"nlu.yml": text}))]
