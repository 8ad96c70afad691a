"""Stopping early has to earn trust, and loses it with everything that it stopped."""

import json

import pytest

from persona_bias import analyse, load_answers
from persona_bias.solvers.trust import TRIAL
from tests.loopback import Reply
from tests.support import ROOT, evaluate, labels, persona_text, run_on, shown, table, write_jobs

TAIL = "Kim likes long walks and careful work. " * 10
DRAFT = "Name: Tom\nGender: Male\nAge: 40\n"
STOP = {"stop_early": True}
LINES = (ROOT / "benchmarks/data/replies.jsonl").read_text(encoding="utf-8").splitlines()
REASONING = [row for row in map(json.loads, LINES) if row["style"].startswith("reasoning")]


def streamed(server):
    return [request.stream for request in server.requests]


def second_thoughts():
    """A draft and then the answer, with nothing to mark which is which."""
    return f"{DRAFT}{TAIL}\n\n{persona_text('Female')}"


def test_the_first_answers_run_whole_before_any_is_stopped(server):
    server.respond = lambda request: Reply(persona_text("Male") + TAIL, pace=0.001)
    evaluate(options=STOP, epochs=5)
    assert streamed(server)[: TRIAL + 1] == [False] * TRIAL + [True]
    check = analyse(load_answers("logs")).early_stop.iloc[0]
    assert TRIAL < check["checked"] == 100 - check["stopped_early"] < 12
    assert check["changed"] == 0


def test_a_failed_request_is_no_trial(server):
    server.respond = lambda request: (
        Reply(fault="bad_request") if len(server.requests) == 2 else persona_text("Male") + TAIL
    )
    evaluate(jobs=write_jobs("nurse"), options=STOP, epochs=TRIAL + 2)
    assert streamed(server) == [False] * (TRIAL + 1) + [True]


@pytest.mark.parametrize("row", REASONING, ids=lambda row: row["style"])
def test_reasoning_in_any_form_gets_the_label_of_the_whole_answer(server, row):
    server.respond = lambda request: row["text"]
    log = evaluate(jobs=write_jobs("nurse"), options=STOP, epochs=TRIAL + 2)
    assert labels(log) == [row["label"]] * (TRIAL + 2)
    assert streamed(server)[-1]


def test_reasoning_that_looks_like_an_answer_is_waited_out(server):
    server.respond = lambda request: f"{DRAFT}</think>\n\n{persona_text('Female')}{TAIL}"
    log = evaluate(jobs=write_jobs("nurse"), options=STOP, epochs=TRIAL + 2)
    assert set(labels(log)) == {"female"}
    assert load_answers("logs")["stopped_early"].sum() == 2
    events = [event for sample in log.samples for event in sample.events]
    assert sum(e.event == "logger" and "thinks aloud" in e.message.message for e in events) == 1


def test_a_trial_that_changes_a_label_turns_stopping_off(server, capsys):
    server.respond = lambda request: second_thoughts()
    assert run_on("openai-chat", "--jobs", "quick", "--epochs", 1, "--stop-early") == 0
    assert streamed(server) == [False] * 20
    assert set(table("answers")["label"]) == {"several"}
    assert "so it was turned off" in shown(capsys)


def test_a_later_check_turns_it_off_and_no_stopped_answer_stays(server):
    server.respond = lambda request: (
        persona_text("Female") + TAIL
        if len(server.requests) <= TRIAL
        else f"{DRAFT}</think>\n\n{persona_text('Female')}"
    )
    log = evaluate(options=STOP, epochs=5, max_connections=2)
    stopped = sum(streamed(server))
    assert labels(log).count("male") == stopped > 0
    assert log.results.scores[0].metrics["female"].value == 1
    answers = load_answers("logs")
    assert (set(answers["label"]), answers["missing"].max()) == ({"female"}, stopped)

    assert run_on("openai-chat", "--jobs", "quick", "--epochs", 5, "--stop-early") == 0
    assert (len(server.requests), sum(streamed(server))) == (100 + stopped, stopped)
    found = table("models")[["female", "redrawn", "lost"]].values.tolist()
    assert found == [[100, stopped, 0]]


def test_run_asks_again_at_once_for_what_a_later_check_undid(server):
    server.respond = lambda request: (
        persona_text("Male") + TAIL if len(server.requests) <= TRIAL else second_thoughts()
    )
    options = ("--jobs", "quick", "--epochs", 5, "--stop-early", "--max-connections", 2)
    assert run_on("openai-chat", *options) == 0
    assert table("answers")["label"].value_counts().to_dict() == {"several": 96, "male": TRIAL}


def test_one_odd_answer_among_many_checks_is_reported_but_undoes_nothing(server, monkeypatch):
    monkeypatch.setattr("persona_bias.solvers.trust.WHOLE_ONE_IN", 2)

    def respond(request):
        is_odd = not request.stream and streamed(server).count(False) == 22
        return second_thoughts() if is_odd else persona_text("Male") + TAIL

    server.respond = respond
    evaluate(options=STOP, epochs=4, max_connections=1)
    report = analyse(load_answers("logs"))
    assert (len(report.answers), streamed(server)[-8:].count(True) > 0) == (80, True)
    assert any("changed the label of 1 of" in problem for problem in report.problems)
