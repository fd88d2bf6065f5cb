import json
import shutil
import subprocess
import sys

import pytest

from supportbot.config.loader import load_flows
from tests.support.flows import HOTEL


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_piped_text_gets_text_and_the_demos_mail_goes_to_standard_error(run):
    result = run(stdin="I was charged twice\n\ndana@example.com\n")
    assert [line.split(": ")[0] for line in result.stdout.splitlines()] == ["billing", "billing"]
    assert "Code: " in result.stderr and result.returncode == 0


def test_escape_codes_do_not_reach_the_terminal(run):
    result = run("chat", "--flows", HOTEL, stdin="The TV is broken\nGround\n\x1b[2Jblank screen\nno\n")
    assert "[2Jblank screen" in result.stdout and "\x1b" not in result.stdout


def test_json_gives_one_line_for_each_and_goes_on_after_a_bad_one(run):
    messages = [
        {"text": "I need a taxi", "id": 1},
        [],
        {"text": 5},
        {"text": " "},
        {"text": "x" * 8001},
        {"text": "Kofi Mensah"},
    ]
    first, *errors, last = lines(
        run("chat", "--json", "--flows", HOTEL, stdin="".join(f"{json.dumps(m)}\n" for m in messages))
    )
    assert [error["error"]["code"] for error in errors] == ["bad_json", "no_text", "no_text", "too_long"]
    assert (first["id"], first["owner"], first["intent"], first["model_calls"]) == ("1", "reception", "taxi", 0)
    assert (last["conversation"], last["asking"], last["facts"]) == (
        first["conversation"],
        "day",
        {"name": "Kofi Mensah"},
    )


def test_a_conversation_resumes_in_a_new_process(run):
    options = ("chat", "--flows", HOTEL, "--conversation", "stay")
    run(*options, stdin="I need a taxi\n")
    assert run(*options, stdin="Kofi Mensah\n").stdout == "reception: For which day?\n"


def test_check_passes_good_flows_and_lists_the_mistakes_of_bad_ones(run, edited_hotel):
    assert "repairs: television" in run("check", "--flows", HOTEL).stdout
    result = run("check", "--flows", edited_hotel("repairs.yaml", "collect: floor", "gather: floor"))
    assert result.returncode == 2 and "repairs.yaml:10: unknown step 'gather'" in result.stderr
    assert "Traceback" not in result.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, supportbot.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "onnxruntime", "textual", "anthropic", "pydantic"} & set(loaded)


def test_route_takes_a_file_or_a_text(run, tmp_path):
    (tmp_path / "in.csv").write_text("text\nhello, please get me a cab\nwho painted the Mona Lisa?\n")
    taxi, other = lines(run("route", "--file", "in.csv", "--json", "--flows", HOTEL))
    assert (taxi["agent"], taxi["intent"], taxi["decision"], other["decision"]) == (
        "reception",
        "taxi",
        "route",
        "unknown",
    )
    assert "repairs.television" in run("route", "the telly is dead", "--flows", HOTEL).stdout


def test_route_learns_from_a_file_instead_of_the_flows(run, tmp_path):
    rows = [
        "water the ferns,Garden",
        "mow the lawn,garden",
        "bake some bread,Kitchen",
        "boil an egg,Kitchen",
        "sing loudly,oos",
    ]
    (tmp_path / "train.csv").write_text("\n".join(["text,intent", *rows]))
    (line,) = lines(run("route", "please water the lawn", "--train", "train.csv", "--json"))
    assert (line["agent"], line["intent"]) == (None, "Garden")


LABELLED = """text,intent
get me a cab,taxi
when can I eat breakfast,reception.breakfast
the telly is dead,repairs
[b]give back my deposit,points
who painted the Mona Lisa?,oos
"""


def test_eval_reports_accuracy_confusions_and_misses(run, tmp_path):
    (tmp_path / "labelled.csv").write_text(LABELLED)
    (summary,) = lines(run("eval", "labelled.csv", "--flows", HOTEL, "--json"))
    assert (summary["accuracy"], summary["wrong"], summary["out_of_scope_routed"]) == (0.75, 1, 0)
    assert [(miss["line"], miss["got"]) for miss in summary["worst_misses"]] == [(5, "accounts.deposit")]
    shown = run("eval", "labelled.csv", "--flows", HOTEL).stdout
    assert all(part in shown for part in ("75.0%", "Confusion", "[b]give back", "Coverage against precision"))


def test_eval_names_a_label_that_it_does_not_know(run, tmp_path):
    (tmp_path / "labelled.csv").write_text(LABELLED.replace("taxi", "taxis"))
    result = run("eval", "labelled.csv", "--flows", HOTEL)
    assert result.returncode == 2 and "labelled.csv:2: unknown label 'taxis'; did you mean 'taxi'?" in result.stderr


def test_calibrating_saves_thresholds_that_reach_the_precision(run, tmp_path):
    flows = shutil.copytree(HOTEL, tmp_path / "flows")
    (flows / "bot.yaml").write_text("# Ours\n" + (flows / "bot.yaml").read_text())
    (tmp_path / "labelled.csv").write_text(LABELLED.replace("[b]give back my deposit,points", "I need a car wash,oos"))
    (summary,) = lines(run("eval", "labelled.csv", "--calibrate", "--precision", "1", "--json"))
    assert summary["right"] and not summary["wrong"] + summary["out_of_scope_routed"]
    assert load_flows(flows).settings.thresholds.model_dump() == summary["thresholds"]
    assert (flows / "bot.yaml").read_text().startswith("# Ours\n")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_piped_yeses_confirm_one_thing_and_a_later_request_can_still_be_confirmed(run, options):
    texts = [
        "Return the deposits for BK-1111 and BK-2222",
        "yes",
        "Yes",
        "yep",
        "no",
        "I need a taxi",
        "Kofi Mensah",
        "tomorrow",
        "yes",
    ]
    stdin = "".join(f"{json.dumps({'text': text}) if options else text}\n" for text in texts)
    output = run("chat", "--flows", HOTEL, *options, stdin=stdin).stdout
    assert "Returned for BK-1111" in output and "Returned for BK-2222" not in output and "is booked" in output
