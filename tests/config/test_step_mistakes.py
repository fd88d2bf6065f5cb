"""Mistakes in lists, loops and routines are named with their line and a remedy."""

import re

import pytest

from supportbot import ConfigError
from supportbot.authoring.graph import mermaid
from supportbot.config.loader import load_flows
from tests.bots.library.fixtures import edited

LOOKUP = "  pick_loans:\n    - run: shelf\n"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (LOOKUP, f"{LOOKUP}    - call: pick_loans\n", "calls itself .* use for_each"),
        ("- call: pick_loans", "- call: pick_lones", "did you mean 'pick_loans'"),
        ("in: loans\n        steps", "in: title\n        steps", "holds one value.* many: true"),
        ("{editions: edition}", "{editions: branch}", "no step in this loop gives 'branch'"),
        ("{editions: edition}", "{title: edition}", "'title' is to hold a value from each pass"),
        ("- collect: branch", "- collect: tier", "'tier' is from: steps"),
        ("{run: swap, choose_again: branch}", "{run: swap, choose_again: title}", "no step to go back to"),
        ("- collect: branch", "- {collect: branch, only: true}", "among"),
        ("{loan_id: loan}, read", "{loan: loan}, read", "loan_id"),
        ("after: [post_books]", "after: [post_book]", "did you mean 'post_books'"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, problem):
    with pytest.raises(ConfigError) as error:
        load_flows(edited(tmp_path, old, new))
    assert re.search(rf"(?i)loans\.yaml:\d+.*{problem}", "\n".join(error.value.problems))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("tier: {from: steps}", "tier: {}", "could type another 'tier'"),
        ("branch == 'Hillside'", "branch == 'Hilside'", "'Hillside'"),
        ("routines:\n", "routines:\n  spare: [say: Hello.]\n", "nothing calls 'spare'"),
        ("say: Goodbye.", 'say: "Goodbye from {{ branch }}."', "'branch' may not be known"),
    ],
)
def test_what_is_probably_not_meant_gets_a_warning(tmp_path, old, new, warning):
    [found] = load_flows(edited(tmp_path, old, new)).warnings
    assert warning in found


def test_a_value_that_an_if_guards_gets_no_warning(tmp_path):
    guarded = '{if: branch, then: [say: "Goodbye from {{ branch }}."]}'
    assert not load_flows(edited(tmp_path, "say: Goodbye.", guarded)).warnings


def test_the_graph_follows_a_transfer_within_a_routine(tmp_path):
    flows = edited(tmp_path, LOOKUP, f"{LOOKUP}    - {{if: not shelf.loans, then: [escalate: No loans.]}}\n")
    assert 'a1 -.->|"renew_books<br>swap_editions"| a2' in mermaid(load_flows(flows))
