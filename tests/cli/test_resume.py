"""Interrupting the real command, and going on."""

import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from inspect_ai.log import list_eval_logs

from persona_bias import load_answers
from tests.loopback import Reply
from tests.support import BIN, MODEL, command, persona_text, run, table

IN_FLIGHT, PLANNED = 4, 100
STUDY = ("--jobs", "quick", "--epochs", 5, "--grade", "none", "--max-connections", IN_FLIGHT)


@contextmanager
def stalled_after(server, answers, *line):
    """Start a command, and wait until it has `answers` more and all its connections hang."""
    goal = len(server.requests) + answers
    server.respond = lambda request: Reply(
        persona_text("Male"), pace=0 if len(server.requests) <= goal else 60
    )
    # As in a terminal, even when the tests run in the background, where Ctrl-C is ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*map(str, line)], stdout=subprocess.DEVNULL) as process:
        signal.signal(signal.SIGINT, before)
        try:
            deadline = time.monotonic() + 120
            while len(server.requests) < goal + IN_FLIGHT:
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield process
            process.wait(60)
        finally:
            process.kill()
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


def test_a_study_that_is_running_is_not_started_twice(server, capsys):
    with running(server, 1) as process:
        assert run(*STUDY) == 2
        process.kill()
    assert "is running" in capsys.readouterr().err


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
