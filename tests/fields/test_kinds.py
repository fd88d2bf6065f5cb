"""What a field's kind tells the rest of the bot, and how its values are shown."""

from datetime import UTC, date, datetime
from typing import get_args

import pytest

from supportbot import Bot, language
from supportbot.config.fields import Field
from supportbot.config.loader import load_flows
from supportbot.config.settings import Settings
from supportbot.config.templates import TemplateText, evaluate, holds, render
from supportbot.config.values import Value, checked, model_of
from supportbot.fields import KINDS, FieldType
from tests.support.chatting import Chat, said

SQUASH = """
description: Squash courts.
fields:
  day: {type: date, when: future}
  start: {type: time}
  member_number: {}
  remark: {}
intents:
  book:
    examples: [book a court, reserve a squash court, I want to play squash]
    steps:
      - collect: day
      - collect: start
      - set: {remark: "{{ day }} {{ start }}"}
      - say: "{{ day }} at {{ start }} in {{ day[:4] }}, see https://example.org/{{ day }}"
"""


@pytest.fixture
def squash(tmp_path):
    (tmp_path / "squash").mkdir()
    (tmp_path / "squash/courts.yaml").write_text(SQUASH)
    (tmp_path / "squash/bot.yaml").write_text("region: gb\ntimezone: Pacific/Auckland\n")
    return tmp_path / "squash"


def test_every_type_has_its_kind():
    assert list(KINDS) == list(get_args(FieldType))


def test_a_loaded_field_knows_its_name_and_its_bots_region(squash):
    kinds = {name: field.kind for name, field in load_flows(squash).fields.items()}
    assert [name for name, kind in kinds.items() if kind.takes_any_text] == ["remark"]
    assert (kinds["day"].show("2027-03-04"), kinds["start"].show("14:30")) == ("Thursday, 4 March 2027", "14:30")
    assert (kinds["day"].requirement, kinds["start"].requirement) == ("It has to be today or later.", None)


@pytest.mark.parametrize(
    ("field", "value", "shown"),
    [
        (Field(type="date"), "2027-03-04", "Thursday, March 4, 2027"),
        (Field(type="date", label="date of birth"), "1980-03-04", "March 4, 1980"),
        (Field(type="date"), "soon", "soon"),
        (Field(type="time"), "14:30", "2:30 PM"),
        (Field(type="money"), {"amount": "5.00", "currency": "GBP"}, "£5.00"),
        (Field(type="yes_no"), False, "no"),
        (Field(), "2027-03-04", "2027-03-04"),
    ],
)
def test_a_value_is_shown_as_people_write_it(field, value, shown):
    assert field.kind.show(value) == shown


def test_options_and_samples():
    assert (Field(type="choice", choices=["a", "b"]).kind.options, Field(type="date").kind.options) == (("a", "b"), ())
    fields = Field(pattern=r"LK-\d{3}"), Field(type="money", currency="EUR"), Field(type="time"), Field(type="name")
    assert [field.kind.sample for field in fields] == ["LK-123", "€20.00", "2:30 pm", None]


def test_only_a_date_has_a_when():
    with pytest.raises(ValueError, match="add type: date"):
        Field(type="time", when="past")


def test_a_date_is_written_out_only_where_a_person_reads_it():
    values = {"day": TemplateText.of("2027-03-04", Field(type="date").kind.show)}
    assert (
        render("{{ day }}, {{ day[5:] }}, {{ day | string ~ '' }}", values)
        == "Thursday, March 4, 2027, 03-04, 2027-03-04"
    )
    assert (evaluate("{{ day }}", values), evaluate("{{ day }}T09", values)) == ("2027-03-04", "2027-03-04T09")
    assert holds("day > '2027-03-01' and day == '2027-03-04'", values)


async def test_a_booking_goes_by_the_bots_clock_and_region(squash):
    async with Bot.open(squash, clock=lambda: datetime(2027, 3, 3, 20, tzinfo=UTC)) as bot:
        turn = await Chat(bot).say("book a court", "tomorrow", "quarter past five")
    assert "Friday, 5 March 2027 at 17:15 in 2027, see https://example.org/2027-03-05" in said(turn)
    assert turn.facts["remark"] == "2027-03-05 17:15"


def test_today_is_the_time_zones():
    now = datetime(2027, 3, 4, 1, tzinfo=UTC)
    assert (Settings().today(now), Settings(timezone="America/Lima").today(now)) == (date(2027, 3, 4), date(2027, 3, 3))


@pytest.mark.parametrize(
    ("name", "advice"), [("new york", "America/New_York"), ("Europe/Pariss", "Europe/Paris'"), ("../x", "IANA name")]
)
def test_an_unknown_time_zone_is_refused_with_advice(name, advice):
    with pytest.raises(ValueError, match=f"unknown time zone.*{advice}"):
        Settings(timezone=name)


def test_a_service_may_take_a_time():
    model = model_of({"at": Value(type="time")})
    assert checked(model, {"at": "09:05:00"}) == {"at": "09:05"}
    with pytest.raises(ValueError, match="at: "):
        checked(model, {"at": "25:00"})


def test_a_retired_list_is_gone_and_its_successor_is_not():
    retired = language.retired("words")
    assert not retired.keys() & language.words().keys()
    assert set(retired.values()) - {""} <= {*language.words(), *language.examples()}
