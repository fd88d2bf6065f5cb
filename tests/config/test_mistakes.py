from textwrap import dedent

import pytest

from supportbot import ConfigError
from supportbot.config.loader import load_flows
from supportbot.config.templates import TemplateFault, holds, render
from supportbot.formats.patterns import sample
from supportbot.system import paths
from tests.support.flows import HOTEL

SPA = """\
description: The spa.
fields:
  treatment: {type: choice, choices: [yes, no, 007]}
intents:
  book:
    examples: [book a massage]
    steps:
      - collect: treatment
      - say: Booked {{ treatment }}.
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "flows").mkdir()
    return tmp_path / "flows"


def problems(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text(dedent(text))
    with pytest.raises(ConfigError) as error:
        load_flows(folder)
    return [problem.removeprefix(f"{folder}/") for problem in error.value.problems]


def test_the_demo_loads():
    assert set(load_flows(paths.DEMO_FLOWS).specialists) == {"billing", "tech", "account"}


def test_every_mistake_is_reported_at_once_with_its_line_and_a_remedy(folder):
    spa = """\
        description: The spa.
        fields:
          when: {type: moment}
          human: {}
        intents:
          book:
            exampels: [book a massage]
            steps:
              - collect: wehn
              - sya: Hello
              - if: when
                then:
                  - run: reserve
                  - transfer: spa.bok
              - say: "{{ whne }}"
        """
    found = problems(folder, spa=spa, bot="company: X\nlimits: {tries: many}\n")
    assert [problem.split(": ")[0] for problem in found] == [
        "bot.yaml:2",
        *(f"spa.yaml:{n}" for n in (3, 4, 7, 9, 10, 13, 14, 15)),
    ]
    for advice in (
        "a whole number",
        "'date'",
        "reserved",
        "'examples'?",
        "'when'?",
        "'say'?",
        "none is declared",
        "'spa.book'?",
    ):
        assert advice in "\n".join(found)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("description: The spa.\n", "", "1: 'description' is missing"),
        ("  treatment:", "\ttreatment:", "3: not valid YAML"),
        ("intents:", "description: Again.\nintents:", "4: 'description' is already given on line 1"),
        ("say: Booked {{ treatment }}.", "say: {{ treatment }}", "9: text that starts with {{ must be in quotes"),
        ("{{ treatment }}", "{{ treatment }", "9: 'Booked {{ treatment }.' is not valid Jinja"),
        ("- say:", "  say:", "8: 'collect' and 'say' share one step"),
        ("{{ treatment }}.", "at desk #2", "9: YAML takes everything from the # on as a comment"),
        ("- collect: treatment", "- collect treatment", "8: a step is a key and a value"),
        ("- collect: treatment", "- say: Hello", "9: this specialist may not see 'treatment'"),
        ("type: choice,", "type: choice, secret: true,", "9: 'treatment' is secret"),
        ("type: choice, choices: [yes, no, 007]", "pattern: '('", "3: '(' is not a usable regular expression"),
        ("type: choice, choices: [yes, no, 007]", "type: choice", "3: a choice field has no choices"),
        ("type: choice,", "type: choice, asks: Which?,", "3: unknown key 'asks'; did you mean 'ask'?"),
        ("intents:", "actions:\n  go: {python: 'nowhere.py:go'}\nintents:", "5: unknown file 'nowhere.py'"),
        (
            "intents:",
            "actions:\n  go: {python: 'tests.bots.hotel.backend:look_ups'}\nintents:",
            "did you mean 'look_up'?",
        ),
        (
            "intents:",
            "actions:\n  go: {python: 'tests.bots.hotel.backend:look_up'}\nintents:",
            "missing a required argument",
        ),
        ("examples: [book a massage]", "examples_from: none.csv", "6: "),
    ],
)
def test_a_mistake_is_named(folder, old, new, problem):
    (found,) = problems(folder, spa=SPA.replace(old, new))
    assert found.startswith("spa.yaml:") and problem in found


def test_two_declarations_of_a_field_must_agree(folder):
    (found,) = problems(folder, spa=SPA, bot="fields: {treatment: {type: text}}")
    assert found.startswith("spa.yaml:3: bot.yaml declares 'treatment' differently")


def test_a_folder_needs_a_specialist(folder):
    assert "no specialist" in problems(folder, _draft=SPA)[0]


def test_a_file_as_windows_saves_it_loads_and_its_scalars_stay_text(folder):
    (folder / "Spa.YML").write_bytes(SPA.replace("\n", "\r\n").encode("utf-8-sig"))
    assert list(load_flows(folder).fields["treatment"].choices) == ["yes", "no", "007"]


def test_examples_come_from_a_csv_file(folder):
    (folder / "spa.yaml").write_text(SPA.replace("    steps:", "    examples_from: said.csv\n    steps:"))
    (folder / "said.csv").write_text(
        "Message;Label\nI'd like a facial;Book\nwhere is the pool;other\nsauna, please;spa.book\n"
    )
    assert load_flows(folder).specialists["spa"].intents["book"].examples == (
        "book a massage",
        "I'd like a facial",
        "sauna, please",
    )


def test_a_specialist_sees_what_it_collects_or_passes_to_actions():
    flows = load_flows(HOTEL)
    assert flows.visible_to("repairs") == {"floor", "display"}
    assert flows.visible_to("accounts") == {"booking", "email", "customer_id"}
    assert "safe_pin" not in flows.visible_to("reception") | flows.visible_to("human")


def test_values_in_a_template_stay_text():
    assert render("{{ said }} {{ order.items }}", {"said": "{{ 6 * 7 }}", "order": {"items": 2}}) == "{{ 6 * 7 }} 2"


def test_money_prints_as_a_price_and_compares_as_a_number():
    values = {"sum": {"amount": "99.50", "currency": "EUR"}}
    assert render("{{ sum }}", values) == "€99.50" and holds("sum < 100 and sum.amount > 99", values)


def test_a_yes_no_fact_is_both_a_truth_and_a_word():
    assert holds("gift and gift == 'Yes' and gift != 'no' and gift == true", {"gift": True})
    assert render("{{ gift }}", {"gift": False}) == "no"


def test_a_missing_value_is_false_in_a_branch_but_a_fault_in_a_limit_or_a_sentence():
    assert not holds("order.blocked", {"order": {}})
    with pytest.raises(TemplateFault):
        holds("not order.blocked", {"order": {}}, strict=True)
    with pytest.raises(TemplateFault):
        render("Hello {{ name }}", {})


@pytest.mark.parametrize(
    ("pattern", "value"), [(r"^[A-Z]{2}\d{3,6}$", "AB123"), (r"T\.\d{2}", "T.12"), (r"(a|b)+", None)]
)
def test_a_sample_fits_its_pattern(pattern, value):
    assert sample(pattern) == value


@pytest.mark.parametrize(
    ("field", "remedy"), [("{type: money, currency: $}", "three-letter code"), ("{currency: USD}", "add type: money")]
)
def test_a_currency_is_a_code_on_a_money_field(folder, field, remedy):
    [problem] = problems(folder, spa=SPA.replace("{type: choice, choices: [yes, no, 007]}", field))
    assert problem.startswith("spa.yaml:3:") and remedy in problem
