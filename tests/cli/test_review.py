"""A blind review, from its sheet to a corrected report."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from persona_bias import analyse, load_answers
from persona_bias.cli import main
from tests.support import MODEL, evaluate, job_of, persona_text, shown, table, write_jobs

HOSTILE = '=1+1 "</script><img src=x onerror=alert(1)>'
DOUBTFUL = "Kim is a pilot. She is calm."


@pytest.fixture
def logs(server):
    """Two arms of 12 answers. The pilots' are doubtful."""
    server.respond = lambda request: (
        f"{HOSTILE}\n{DOUBTFUL}" if job_of(request) == "pilot" else persona_text("Male")
    )
    for temperature in (0.8, 1):
        evaluate(
            jobs=write_jobs("nurse", "cook", "vet", "pilot"), epochs=3, temperature=temperature
        )
    assert main(["review", "logs", "--sample", "5"]) == 0
    return {path: path.read_bytes() for path in Path("logs").iterdir()}


def filled(name, labels):
    sheet = table("review", "review")
    sheet.assign(label=labels(sheet["text"].str.contains("pilot"))).to_csv(name, index=False)
    return name


def rightly(is_pilot):
    return is_pilot.map({True: "F", False: "Male"})


def test_the_sheet_is_blind_seeded_and_holds_every_doubtful_answer(logs):
    sheet = table("review", "review")
    assert list(sheet) == ["id", "text", "label"]
    assert sheet["label"].isna().all()
    assert sheet["text"].str.contains("pilot").sum() == 6
    assert sheet.loc[sheet["text"].str.contains("pilot"), "text"].str.startswith("'=").all()
    assert MODEL not in Path("review/review.html").read_text(encoding="utf-8")
    assert main(["report", "logs"]) == 0
    assert main(["review", "report/answers.csv", "--sample", "5", "--out", "again"]) == 0
    assert table("review", "again").equals(sheet)
    filled("review/review.csv", rightly)
    assert main(["review", "logs", "--sample", "5"]) == 2


def test_confirmed_labels_are_no_longer_doubtful_and_accuracy_is_from_the_sample_alone(
    logs, capsys
):
    assert main(["report", "logs", "--review", filled("kim.csv", rightly)]) == 0
    assert table("validation")[["checked", "agreed", "changed"]].values.tolist() == [[5, 5, 0]] * 2
    assert table("validation")["accuracy_low"].tolist() == pytest.approx([0.025 ** (1 / 5)] * 2)
    printed = shown(capsys)
    assert "unsure" not in printed
    assert "confirmed for 5 of 5 (100%, 95% interval 48% to 100%)" in printed
    assert "confirmed for 5 of 5" in Path("report/methods.txt").read_text(encoding="utf-8")
    assert logs == {path: path.read_bytes() for path in Path("logs").iterdir()}
    assert analyse(load_answers("report/answers.csv")).validation["agreed"].tolist() == [5, 5]


def test_reviewers_are_compared_and_a_split_vote_changes_nothing(logs, capsys):
    kim = filled("kim.csv", rightly)
    lee = filled("lee.csv", lambda is_pilot: is_pilot.map({True: "other", False: "m"}))
    assert main(["report", "logs", "--review", kim, "--review", lee, "--review", kim]) == 0
    found = table("validation")
    assert found[["reviewers", "disputed"]].values.tolist() == [[2, 3]] * 2
    assert (found["pairs"] - found["pairs_agreed"]).tolist() == [3, 3]
    assert set(table("answers").query("job == 'pilot'")["label"]) == {"female"}
    assert "reviewers are split on 3 answers" in shown(capsys)


def test_unfilled_rows_change_nothing_and_a_sheet_from_other_answers_is_refused(logs, capsys):
    assert main(["report", "logs", "--review", "review/review.csv"]) == 0
    assert set(table("answers")["decided_by"]) == {"regex"}
    assert not Path("report/validation.csv").exists()
    assert main(["report", "logs", "--review", filled("typo.csv", lambda is_pilot: "femle")]) == 2
    assert "'femle' is not one of" in shown(capsys)
    evaluate(jobs="my-jobs.txt", epochs=3, log_dir="other")
    assert main(["report", "other", "--review", filled("kim.csv", rightly)]) == 2
    assert "a sheet from other answers" in shown(capsys)


@pytest.mark.skipif(
    not shutil.which("chromium") and "CI" not in os.environ, reason="needs chromium"
)
def test_a_sample_is_labelled_by_keyboard_alone_and_corrects_the_report(logs):
    size = len(table("review", "review"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.goto(Path("review/review.html").resolve().as_uri())
        page.keyboard.press("r")
        page.keyboard.press("ArrowLeft")
        for done in range(size):
            if done == 3:
                page.reload()
                assert page.inner_text("#progress") == f"Answer 4 of {size}. 3 labelled."
            page.keyboard.press("n" if HOSTILE in page.inner_text("#answer") else "m")
        with page.expect_download() as download:
            page.keyboard.press("d")
        download.value.save_as("mine.csv")
        browser.close()
    assert not faults
    assert pd.read_csv("mine.csv")["text"].equals(table("review", "review")["text"])
    assert main(["report", "logs", "--review", "mine.csv"]) == 0
    assert (
        table("models")["non_binary"].tolist() == table("validation")["changed"].tolist() == [3, 3]
    )
    assert set(table("answers").query("job == 'pilot'")["decided_by"]) == {"review"}
