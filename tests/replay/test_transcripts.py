"""Other systems' transcripts, as people save them."""

import json

import pytest

from supportbot import SupportbotError
from supportbot.replay.messages import ColumnNames
from supportbot.replay.sources import RecordingSources
from tests.support.flows import HOTEL

SAID = ["I need a taxi", "Kofi, room 4: the blue one"]
MESSAGES = [
    {"role": "system", "content": "Be kind."},
    {"role": "user", "content": SAID[0]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "user", "content": [{"type": "tool_result", "content": "none free"}]},
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": SAID[1]}]},
]


@pytest.fixture
def read(tmp_path):
    async def read_file(name, content, **names):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with RecordingSources(ColumnNames(**names), None) as sources:
            sources.add(tmp_path / name)
            return {each.id: [line.text for line in each.lines] async for each in sources.recordings()}

    return read_file


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chat.txt", f"Agent: Hello\nCustomer: {SAID[0]}\nAgent: Name?\nCustomer: {SAID[1]}\n"),
        (
            "chat.txt",
            f"\ufeffDate: today\r\n\r\n[09:01] USER: {SAID[0]}\r\n[09:02] Bot: Name?\r\n[09:03] USER:{SAID[1]}",
        ),
        ("chat.md", f"- **Visitor (9:01 AM):** {SAID[0]}\n- **Maria:** Name?\n- **Visitor:**\n  {SAID[1]}\n"),
        ("chat.txt", f"Kofi: {SAID[0]}\nCustomer support: Name?\nKofi: {SAID[1]}\n"),
        ("chat.txt", f"4/3/26, 9:01 - Kofi: {SAID[0]}\n4/3/26, 9:02 - Support: Name?\n4/3/26, 9:03 - Kofi: {SAID[1]}"),
        ("chat.txt", f"9:01 AM | Guest: {SAID[0]}\n9:02 AM | Bot: Name?\n9:03 AM | Guest: {SAID[1]}"),
        ("chat.txt", f"(9:01) Visitor 12: {SAID[0]}\n(9:02) *** Tom joined ***\n(9:03) Visitor 12: {SAID[1]}"),
        ("chat.txt", f"Customer\n9:01 AM\n{SAID[0]}\n\nAgent\n9:02 AM\nName?\n\nCustomer\n9:03 AM\n{SAID[1]}"),
        ("chat.txt", f"Kofi  9:01\n{SAID[0]}\nSupport  9:02\nName?\nKofi  9:03\n{SAID[1]}"),
        ("chat.csv", f'speaker,text\ncustomer,{SAID[0]}\nagent,Name?\ncustomer,"{SAID[1]}"\n'),
        (
            "chat.csv",
            f"Chat export\n\nAuthor;Message\nEnd-User;{SAID[0]}\n;\nAgent;Name?\nEND USER;{SAID[1]}\n",
        ),
        ("chat.json", json.dumps(MESSAGES)),
        ("chat.json", json.dumps({"model": "any", "messages": MESSAGES}, indent=2)),
        ("chat.jsonl", "\n" + json.dumps({"messages": MESSAGES}) + "\n\n"),
        ("chat.jsonl", "\n".join(map(json.dumps, MESSAGES))),
    ],
)
async def test_each_form_gives_the_customers_messages(read, name, content):
    assert await read(name, content) == {"chat": SAID}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Chat ID,role,text\n007,user,one\n12.0,user,two\n007,user,three\n"),
        ("a.txt", "Conversation 007\nUser: one\nUser: three\n\n=== Conversation 12 ===\nUser: two\n"),
        (
            "a.json",
            json.dumps(
                {
                    "conversations": [
                        {"id": id, "messages": [{"role": "user", "content": text} for text in texts]}
                        for id, texts in (("007", ["one", "three"]), (12, ["two"]))
                    ]
                }
            ),
        ),
    ],
)
async def test_conversations_keep_their_ids_even_when_interleaved(read, name, content):
    assert await read(name, content) == {"007": ["one", "three"], "12": ["two"]}


async def test_a_line_with_a_colon_inside_a_message_is_no_speaker(read):
    assert await read("a.txt", "User: It shows this\nError: 500\nAgent: Oh\n") == {"a": ["It shows this\nError: 500"]}


async def test_unusual_names_are_given_as_options(read):
    names = {"text": "Nachricht", "speaker": "Wer", "conversation": "Fall", "customers": ("Kunde",)}
    assert await read("a.csv", "Fall,Wer,Nachricht\n1,Kunde,Hallo\n1,Berater,Ja\n", **names) == {"1": ["Hallo"]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Ann: Hi\nBob: Hello\n", "a.txt:1: who is the customer among Ann, Bob"),
        ("a.txt", "Just some notes\n", "no message from a customer"),
        ("a.txt", "User: Hi\n".encode("utf-16"), "not UTF-8"),
        ("a.txt", "User: " + "x" * 8001, "a.txt:1: the message is over 8,000"),
        ("a.csv", "who,what\nuser,Hi\n", "no speaker or text column"),
        ("a.jsonl", '{"role": "user", "content": "Hi"}\n{"role": }\n', "a.jsonl:2: not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"hello": 1}', "expected a list of messages"),
    ],
    ids=range(8),
)
async def test_a_file_that_cannot_be_read_is_refused_with_the_cause(read, name, content, cause):
    with pytest.raises(SupportbotError, match=cause):
        await read(name, content)


def test_the_report_says_what_this_bot_would_have_done(run, tmp_path, home):
    rows = [
        "1,user,Which room is BK-1234?",
        "2,user,wibble",
        "2,user,I want a human",
        "3,user,I need a taxi",
        "3,user,12:30",
    ]
    (tmp_path / "old.csv").write_text("\n".join(["conversation_id,speaker,text", *rows]))
    result = run("replay", "old.csv", "--flows", HOTEL)
    expected = [
        "→ reception.which_room; the recording has no result of look_up",
        "“wibble”  not understood",
        "calls a person",
        "stops fitting",
        "3 transcripts with 5 messages",
    ]
    assert [part for part in expected if part not in result.stdout] == []
    assert result.returncode == 0 and not home.exists()
