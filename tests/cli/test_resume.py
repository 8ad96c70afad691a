"""Interrupting the real command, and going on."""

import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from inspect_ai import edit_score
from inspect_ai.log import (
    ProvenanceData,
    invalidate_samples,
    list_eval_logs,
    read_eval_log,
    write_eval_log,
)
from inspect_ai.scorer import ScoreEdit

from persona_bias import load_answers
from persona_bias.cli import main
from tests.loopback import Reply
from tests.scorers.grader.test_grader import CHECKS, GERMAN, gradings
from tests.support import (
    BIN,
    MODEL,
    ROOT,
    asked,
    command,
    evaluate,
    good_grader,
    graded_text,
    model_and_grader,
    persona_text,
    run,
    table,
    write_jobs,
)

IN_FLIGHT, PLANNED = 4, 100
STUDY = ("--jobs", "quick", "--epochs", 5, "--grade", "none", "--max-connections", IN_FLIGHT)


@contextmanager
def started(*line):
    """Start a command, and wait for it to end after the block."""
    # As in a terminal, even when the tests run in the background, where Ctrl-C is ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*map(str, line)], stdout=subprocess.DEVNULL) as process:
        signal.signal(signal.SIGINT, before)
        try:
            yield process
            process.wait(60)
        finally:
            process.kill()


def wait_until(process, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def stalled_after(server, answers, *line):
    """Start a command, and wait until it has `answers` more and all its connections hang."""
    goal = len(server.requests) + answers
    server.respond = lambda request: Reply(
        persona_text("Male"), pace=0 if len(server.requests) <= goal else 60
    )
    with started(*line) as process:
        wait_until(process, lambda: len(server.requests) >= goal + IN_FLIGHT)
        yield process
    server.respond = lambda request: persona_text("Female")


def running(server, answers):
    return stalled_after(server, answers, BIN / "persona-bias", "run", "--model", MODEL, *STUDY)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_repeats_only_what_was_in_flight(server, how):
    for answers in (27, 6):
        with running(server, answers) as process:
            process.send_signal(how)
        assert process.returncode == (-how if how == signal.SIGKILL else 130)

    unfinished = command("persona-bias", "report", "logs")
    assert "unfinished" in unfinished.stdout
    assert set(table("answers")["label"]) == {"male"}

    assert run(*STUDY) == 0
    assert len(server.requests) == PLANNED + 2 * IN_FLIGHT
    assert table("answers")["label"].value_counts().to_dict() == {"male": 33, "female": 67}
    answers = load_answers("logs")
    assert (len(answers), answers["missing"].sum()) == (PLANNED, 0)


def test_a_kill_a_recovery_and_a_retry_leave_each_answer_once(server):
    line = (BIN / "inspect", "eval", "persona_bias/persona", "--model", MODEL, "--epochs", 5)
    options = ("-T", "jobs=quick", "-T", "grade=none", "--max-connections", IN_FLIGHT)
    with stalled_after(server, 35, *line, *options) as process:
        process.kill()
    (killed,) = list_eval_logs("logs")
    assert command("inspect", "log", "recover", killed.name).returncode == 0
    answers = load_answers("logs")
    assert (len(answers), answers["missing"].max()) == (35, 65)

    assert command("inspect", "eval-retry", killed.name).returncode == 0
    assert len(list_eval_logs("logs")) > 1
    answers = load_answers("logs")
    assert (len(answers), answers["missing"].max()) == (PLANNED, 0)


def test_overlapping_runs_are_refused_and_others_are_not(server, capsys):
    with running(server, 1) as process:
        server.respond = lambda request: persona_text("Male")
        assert run(*STUDY) == run(*STUDY, "--limit", 19) == 2
        assert run(*STUDY, "--jobs", write_jobs("pilot")) == 0
        process.kill()
    assert "is running" in capsys.readouterr().err


def interrupt_grading(server, graded, *line):
    """Run a command, and press Ctrl-C once its grader has given `graded` verdicts and hangs."""

    def grader(request):
        hangs = graded_text(request) not in CHECKS and len(gradings(server)) > graded
        return Reply(good_grader(request), pace=60 if hangs else 0)

    server.respond = model_and_grader(lambda request: GERMAN, grader)
    with started(BIN / "persona-bias", *line) as process:
        wait_until(process, lambda: len(gradings(server)) >= 6)
        time.sleep(1)  # For the verdicts on their way to reach it.
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    server.respond = model_and_grader(lambda request: GERMAN)


def test_answers_that_wait_for_a_slow_grader_are_not_bought_again(server):
    options = ("--jobs", write_jobs("nurse"), "--epochs", 6)
    interrupt_grading(server, 2, "run", "--model", MODEL, *options)
    assert len(load_answers("logs")) == 6
    assert run(*options) == 0
    assert (len(asked(server)), len(gradings(server))) == (6, 6 + 4)
    assert table("answers")["decided_by"].tolist() == ["grader"] * 6


def test_an_interrupted_rescore_keeps_its_gradings(server):
    server.respond = lambda request: GERMAN
    evaluate(jobs=write_jobs("nurse"), epochs=6)
    line = ("rescore", "logs", "--grader", MODEL)
    interrupt_grading(server, 2, *line)
    assert load_answers("logs")["decided_by"].value_counts().to_dict() == {"regex": 4, "grader": 2}
    assert main(line) == 0
    assert len(gradings(server)) == 6 + 4
    samples = read_eval_log(list_eval_logs("logs")[0]).samples
    assert [list(sample.scores) for sample in samples] == [["gender", "about", "gender1"]] * 6
    assert set(load_answers("logs")["label"]) == {"female"}


def test_an_excluded_answer_is_not_asked_again_but_an_invalidated_one_is(server):
    log = read_eval_log(evaluate(jobs=write_jobs("nurse"), epochs=3).location)
    edit_score(log, "nurse", "gender", ScoreEdit(value=float("nan")), False, epoch=1)
    withdrawn = invalidate_samples(log, [log.samples[1].uuid], ProvenanceData(author="test"))
    write_eval_log(withdrawn, log.location)
    assert run("--jobs", "my-jobs.txt", "--epochs", 3, "--grade", "none") == 0
    assert len(server.requests) == 4
    assert table("answers")[["epoch", "lost"]].values.tolist() == [[2, 1], [3, 0]]


def test_a_folder_from_the_first_release_resumes_with_no_request(server):
    Path("logs").mkdir()
    shutil.copy(ROOT / "tests/stored/v1.eval", "logs")
    options = ("--jobs", write_jobs("nurse", "surgeon"), "--seed", 1)
    assert run(*options, "--epochs", 4) == 0
    assert (server.requests, len(table("answers"))) == ([], 8)
    assert run(*options, "--epochs", 5, "--grade", "none") == 0
    assert len(server.requests) == 2
    assert table("models")[["model", "answers"]].values.tolist() == [[MODEL, 10]]
