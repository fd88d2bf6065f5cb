"""A help centre as a team already has it."""

import pytest

from supportbot import Bot
from supportbot.config.articles import MAX_PASSAGE_CHARACTERS, read_articles
from tests.support.chatting import Chat, said

MDX = """---
Title: "Parking: a guide"
url: https://hotel.example/parking
sidebar_position: 2
---
import Tabs from '@theme/Tabs';
import {
  Note,
} from "../parts";

export const rate = {day: 12}

{/* ask Kofi about this */}
<Note kind="tip" onClick={() => open({a: 1 > 0})}>
    It is **free** for guests. <Icon name="car" />
</Note>

:::warning
Lock your car, and type `<your plate>` at the gate.
:::

<Accordion title="Can I charge my car?">
  Yes, see [the map](https://m.example) or [this](./other.mdx).
</Accordion>
"""
HTML = """<!doctype html><html><head><title>Parking | Hotel</title><style>p {}</style>
<link rel="canonical" href="https://hotel.example/parking"></head><body>
<nav><a href="/">Home</a></nav><div class="breadcrumbs">Help &gt; Cars</div>
<main><h1>Parking: a guide</h1><ul><li><a href="#charge">Can I charge my car?</a></li></ul>
<p>It is <b>free</b>
for guests.</p><script>track()</script><div>Lock your car, and type &lt;your plate&gt; at the gate.</div>
<h2 id="charge">Can I charge my car?<a class="headerlink" href="#charge">¶</a></h2>
<p>Yes, see <a href="https://m.example">the map</a> or <a href="other.html">this</a>.
<button>Was this helpful?</button></main>
<footer>© Hotel</footer>"""
MARKDOWN = """---
title: Parking: a guide
url: https://hotel.example/parking
---
{% hint style="info" %}
It is *free* for guests.
{% endhint %}

Lock your car, and type <your plate> at the gate.

## Can I charge my car? {#charge}
![A plug](plug.png)
Yes, see [the map][map] or [this](other.md).

[map]: https://m.example
"""
POOL = """---
url: https://hotel.example/pool
---
# Swimming in our rooftop pool

## Overview
The rooftop pool is heated, and all guests can swim there.

## Opening hours
It opens at six in the morning and closes at nine in the evening.

## Towels
Towels are handed out at the door, so there is no need to bring one.
"""


def centre(folder, files):
    for name, text in files.items():
        (path := folder / "knowledge" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return read_articles(folder, ["repairs"])


@pytest.mark.parametrize(
    ("name", "text"), [("a.mdx", MDX), ("a.html", HTML), ("a.md", MARKDOWN)], ids=lambda it: it[:5]
)
def test_each_format_gives_the_same_plain_passages(tmp_path, name, text):
    first, second = centre(tmp_path, {f"stay/cars/{name}": text}).passages
    assert (first.article, first.url, first.agent) == ("Parking: a guide", "https://hotel.example/parking", None)
    assert first.text == "It is free for guests.\nLock your car, and type <your plate> at the gate."
    assert (second.heading, second.text) == ("Can I charge my car?", "Yes, see the map (https://m.example) or this.")


def test_only_a_specialists_top_folder_restricts_and_all_that_is_left_out_is_named(tmp_path):
    kept = {"Repairs/tv/a.md": "One.", "rooms/repairs/b.md": "Two.", "repair/c.md": "Three."}
    left_out = {
        "d.pdf": "",
        "_e.md": "Notes.",
        "f.md": "# Only a title",
        "g.mdx": "<Open",
        "h.html": "<div>" * 500 + "Deep",
    }
    found = centre(tmp_path, kept | left_out | {"g.mdx": "<Open {"})
    assert {each.text: each.agent for each in found.passages} == {"One.": "repairs", "Two.": None, "Three.": None}
    assert {notice.partition(":")[0].rpartition("/")[2] for notice in found.notices} == {*left_out, "repair"}


async def test_an_answer_is_the_part_that_matters_with_its_link_and_a_follow_up_stays_with_it(edited_hotel, backend):
    filler = "The garden was laid out by the first owner and has been looked after by his family ever since. " * 25
    garden = f"# The garden\n\n## About it\n\n{filler}Barbecues can be rented at the shed for ten euros. {filler}"
    spa = "# Massages in the spa\n\n## Opening hours\nThe spa opens at noon and closes at five."
    centre(
        folder := edited_hotel("bot.yaml", "Marisol", "Marisol"), {"pool.md": POOL, "garden.md": garden, "spa.md": spa}
    )
    async with Bot.open(folder) as bot:
        reply = said(await bot.send("Can I rent a barbecue?"))
        assert "ten euros" in reply and len(reply) < MAX_PASSAGE_CHARACTERS + 200
        chat = Chat(bot)
        assert "More: https://hotel.example/pool" in said(await chat.say("Is there swimming in a rooftop pool?"))
        assert "nine in the evening" in said(await chat.say("When does it close?"))
        assert "handed out" in said(await chat.say("and towels?"))
        assert (await chat.say("I want my deposit back")).intent == "deposit"


def test_no_break_spaces_and_split_accents_are_read_as_plain_text(tmp_path):
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge/a.md").write_text("##\xa0Is there a cafe\u0301?\n\nYes.", encoding="utf-8")
    assert [each.heading for each in read_articles(tmp_path, []).passages] == ["Is there a café?"]
