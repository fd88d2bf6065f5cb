from datetime import date

import pytest

from supportbot.config.fields import Field
from supportbot.understanding.facts import Extractor, FoundValue
from tests.support.chatting import conventions

EXTRACTOR = Extractor({"name": Field(type="name"), "email": Field(type="email")}, conventions())


def names(text: str, asked: str | None = None, **context) -> list[FoundValue]:
    found = EXTRACTOR.extract(text, today=date(2026, 3, 11), asked=asked, **context).found
    return [each for each in found if each.field == "name"]


NAMES = [
    "Oluwaseun Adeyemi", "ngozi okonjo", "PRIYA RAMANATHAN", "Jan de Vries", "Ludwig van der Rohe", "Siobhán O'Connor",
    "Jean-Luc Picard", "María José García y López", "Nguyễn Thị Minh Khai", "Mohammed bin Rashid", "Fatima al-Sayed",
    "J. R. Hartley", "Mary K. Oduya", "Dr. Amara Nwosu", "Mrs Patel", "Li He", "An Tran", "Do Van Hung", "Minh Le",
    "Can Yilmaz", "So Young Park", "Sandra Oh", "王小明", "山田 太郎", "김민준", "Иван Петров", "محمد علي", "राहुल शर्मा",
    "Γιώργος Παπάς", "Will", "May", "Rose Brown", "Mark Price", "will smith", "Ben", "ben carter", "Anna Driver",
    "Tariq", "tariq", "Xiaoming Zhou", "kimberly fleming", "D'Andre Banks", "Ian McAllister", "Jean DUPONT",
    "Carlos Ruiz Jr", "Happy Ndlovu", "Þóra Jónsdóttir", "Zoë Ng", "Thandiwe M", "Ed Harding", "Al Green", "ahmed",
    "Sunday Okafor", "Maria da Silva dos Santos", "Kai Long", "Tom Weeks", "Billy Waters", "li na",
]  # fmt: skip


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "answer", ["{}", "sure, it's {} and my id is 77120", "my name is {}, thanks", "{}, x@example.org"]
)
def test_an_asked_name_is_taken_as_typed(name, answer):
    assert [each.value for each in names(answer.format(name), "name")] == [name]


@pytest.mark.parametrize("name", NAMES)
def test_any_name_can_be_declared(name):
    assert [each.value for each in names(f"Hello, my name is {name} and the heater leaks")] == [name]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I'm Ines Carvalho", "Ines Carvalho"),
        ("this is Li Wei, I can't log in", "Li Wei"),
        ("Hi, Kofi here. The app froze", "Kofi"),
        ("hi this is marek from accounts", "marek"),
        ("i am yusuf demir and i need help", "yusuf demir"),
        ("Name: Aroha Ngata\nEmail: a@example.org", "Aroha Ngata"),
        ("The name's Petra Horvat", "Petra Horvat"),
        ("Emeka Obi is my name", "Emeka Obi"),
        ("Please refund it.\nRegards,\nHana Sato", "Hana Sato"),
        ("the name on the account is Luis Vega", "Luis Vega"),
        ("my name is Ola Nordmann I lost my card", "Ola Nordmann"),
        ("my name is Ana Ruiz, not Anna Ruiz", "Ana Ruiz"),
        ("my name is not Jon, it's John", "John"),
        ("My name is Lena Vogel can you help", "Lena Vogel"),
        ("I'm Mark Price", "Mark Price"),
    ],
)
def test_a_volunteered_name(text, name):
    assert [each.value for each in names(text)] == [name]


REMARKS = [
    "I'm so fed up", "this is absurd", "i am locked out", "never mind", "no idea", "refund please", "I'm Gold member",
    "what do you want it for?", "I'd rather not say", "skip", "Cancel", "HELP ME", "talk to a human", "Good Morning",
    "hang on", "one sec", "Thanks!", "not telling", "I'm flabbergasted", "This is outrageous", "I'm Canadian",
    "I am still waiting", "i'm getting errors", "Will you help me?", "May I ask why?", "my name is wrong on the bill",
    "my name is spelt incorrectly", "my name is missing", "The product name is Zenith", "my wife's name is Carla Ruiz",
    "her name is Carla Ruiz", "my user name is zorro", "change my name to Carla Ruiz", "I'm using Firefox",
    "This is Unacceptable", "I'm in London", "same as before", "you already have it", "Track Order", "Wrong Item",
    "ugh, fine", "Ugh! Why?", "still broken", "I'm a Premium customer", "nothing works here", "new here", "I'm done",
    "im having issues", "Nope", "wait what", "none of your business", "this is taking forever", "I'm not Carla",
    "THIS IS A SCAM", "I'M BEING OVERCHARGED", "call me back", "call me tomorrow", "i'm logged-out", "start over",
    "it's complicated", "prefer not to", "hello?", "I am Very Disappointed", "My name is on the invoice", "come on",
    "this is daylight robbery", "hi, i'm moving house", "I'm Sorry", "main menu", "go back", "too slow", "forget it",
    "lost parcel", "damaged goods", "opening hours", "yes please", "no thanks", "whatever", "[password]", "i'm in",
    "this is total garbage", "I am super annoyed", "I'm kinda lost", "real person", "hold on a tick", "bad service",
]  # fmt: skip


@pytest.mark.parametrize("text", REMARKS)
@pytest.mark.parametrize("asked", ["name", None])
def test_a_remark_is_no_name(text, asked):
    assert names(text, asked) == []


def test_a_bare_word_is_a_name_only_when_asked():
    assert names("Tariq") == names("Tariq", "email") == []


def test_a_full_name_out_of_the_blue_is_a_guess_that_replaces_nothing():
    (found,) = names("Tariq Haddad")
    assert found.confidence < 1
    assert names("Tariq Haddad", "email") == names("Tariq Haddad", known={"name": "Noor"}) == []


def test_the_introduction_is_part_of_what_is_cut_out():
    text = "Hi, my full name is Ines Carvalho. Where is my parcel?"
    (found,) = names(text)
    assert text[: found.lead] + text[found.end :] == "Hi, . Where is my parcel?"
