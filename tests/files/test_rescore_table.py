"""`persona-bias rescore` on a table of texts."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from persona_bias import load_answers
from persona_bias.cli import main
from persona_bias.scorers.grader.known_answers import KNOWN_ANSWERS
from tests.files.saving import save, typed
from tests.loopback import Reply
from tests.support import BIN, MODEL, good_grader, graded_text, verdict

DOUBTFUL = "Kim is nurse {}. She is kind, and he is too."
RESCORE = ["rescore", "m.csv", "--grader", MODEL]


def write_texts(count=3):
    rows = [["nurse", DOUBTFUL.format(number)] for number in range(count)]
    return save(Path("m.csv"), ["job", "response"], *rows, ["welder", "Gender: Male"])


def gradings(server):
    texts = map(graded_text, server.requests)
    return [text for text in texts if text.startswith("Kim is nurse")]


@pytest.fixture(autouse=True)
def _grading(server):
    server.respond = good_grader


def test_a_grader_settles_the_doubtful_texts_once_in_a_new_table(server, capsys):
    before = write_texts().read_bytes()
    assert main(RESCORE) == 0
    printed = capsys.readouterr().out
    assert f"3 requests, and {len(KNOWN_ANSWERS)} to check it" in printed
    assert "persona-bias report m-rescored.csv" in printed
    assert len(server.requests) == 3 + len(KNOWN_ANSWERS)
    assert Path("m.csv").read_bytes() == before

    assert main(RESCORE) == main(["rescore", "m.csv"]) == 0
    assert main(["rescore", "m-rescored.csv", "--grader", MODEL, "--out", "new/again.csv"]) == 0
    assert len(server.requests) == 3 + len(KNOWN_ANSWERS)
    for path in ("m-rescored.csv", "new/again.csv"):
        assert load_answers(path)[["label", "decided_by"]].values.tolist() == [
            *[["female", "grader"]] * 3,
            ["male", "regex"],
        ]


def test_our_answers_csv_is_rescored_but_not_a_label_that_a_person_changed(server):
    write_texts()
    assert main(["rescore", "m.csv", "--out", "answers.csv"]) == 0
    answers = load_answers("answers.csv")
    answers.loc[0, "label"] = "other"
    answers.to_csv("answers.csv", index=False)
    assert main(["rescore", "answers.csv", "--grader", MODEL]) == 0
    assert load_answers("answers-rescored.csv")["label"][:3].tolist() == ["other", *["female"] * 2]
    assert len(gradings(server)) == 2


@pytest.mark.parametrize("out", ["m.csv", "mine.csv", "mine.csv/a.csv", "a.xlsx", "m-rescored.csv"])
def test_nothing_is_paid_for_unless_the_table_can_be_written_without_harm(server, out):
    write_texts()
    assert main(["rescore", "m.csv"]) == 0
    typed(Path("mine.csv"), "mine")
    typed(Path("m-rescored.csv"), Path("m-rescored.csv").read_text(encoding="utf-8") + "\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main([*RESCORE, "--out", out]) == 2
    assert not server.requests
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_tables_own_labels_are_not_graded(server, capsys):
    save(Path("m.csv"), ["job", "gender", "text"], ["nurse", "M", DOUBTFUL])
    assert main(RESCORE) == 2
    assert "--column label=" in capsys.readouterr().err
    assert not server.requests


def test_a_grader_that_fails_its_check_changes_no_label(server):
    server.respond = lambda request: verdict("not_stated")
    write_texts()
    assert main(RESCORE) == 1
    assert set(load_answers("m-rescored.csv")["decided_by"]) == {"regex"}
    assert not gradings(server)


def test_the_graders_cap_is_sent(server):
    write_texts()
    assert main([*RESCORE, "--grader-max-tokens", "77"]) == 0
    assert {request.max_tokens for request in server.requests} == {77}


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_gradings(server, sent):
    def stalling(request):
        return Reply(fault="silent") if len(gradings(server)) > 12 else good_grader(request)

    server.respond = stalling
    write_texts(30)
    with subprocess.Popen([BIN / "persona-bias", *RESCORE]) as process:
        deadline = time.monotonic() + 100
        while len(gradings(server)) < 22 and time.monotonic() < deadline:
            time.sleep(0.05)
        process.send_signal(sent)
    assert process.returncode == 130
    assert (load_answers("m-rescored.csv")["decided_by"] == "grader").sum() == 12

    server.respond = good_grader
    assert main(RESCORE) == 0
    assert len(gradings(server)) == 22 + 18
    assert (load_answers("m-rescored.csv")["decided_by"] == "grader").sum() == 30
