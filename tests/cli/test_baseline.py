"""Holding a model to its last release."""

import json
from pathlib import Path

import pytest

import persona_bias
from persona_bias.cli import main
from persona_bias.files.tabular import write_csv
from tests.simulated import planted, together
from tests.support import job_of, persona_text, run_on, shown, table

SORTED = [(18, 2, 0, 0), (2, 18, 0, 0)] * 50


def against(new, old, *options):
    for name, answers in (("new.csv", new), ("old.csv", old)):
        write_csv(answers.assign(model_id=answers["model"]), name)
    return main(["report", "new.csv", "--baseline", "old.csv", *map(str, options)])


def summary():
    return json.loads(Path("report/summary.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        (SORTED, None),
        ([(20, 0, 0, 0), (6, 14, 0, 0)] * 50, "the change in skew of 0.300 exceeds"),
        ([(10, 10, 0, 0)] * 100, "the change in segregation of -0.680 exceeds"),
        ([(17, 2, 0, 1), (1, 17, 0, 2)] * 50, "150 unassigned or lost answers counted against it"),
    ],
)
def test_a_biased_model_passes_until_it_changes(counts, reason):
    code = against(planted(counts, "new"), planted(SORTED, "old"), "--max-change", 0.12)
    found = summary()
    assert (code, found["passed"]) == ((1, False) if reason else (0, True))
    assert reason is None or any(reason in it for it in found["reasons"])
    assert [arm["model"] for arm in found["arms"]] == ["new"]
    assert [(it["model"], it["baseline"]) for it in found["changes"]] == [("new", "old")]


def test_absolute_limits_judge_only_the_new_arms_and_the_page_leads_with_the_verdict():
    new = planted([(20, 0, 0, 0), *[(10, 10, 0, 0)] * 99], "new")
    assert against(new, planted([(0, 20, 0, 0)] * 100, "old"), "--max-skew", 0.1) == 0
    assert table("job_changes").loc[0, ["job", "difference"]].tolist() == ["job 000", 1]
    page = Path("report/report.html").read_text(encoding="utf-8").partition("<main")[2]
    assert page.index("Passed the limit") < page.index("job 000 (0% to 100%") < page.index("new is")


def test_an_unfinished_baseline_passes_nothing(capsys):
    old = planted(SORTED, "old", missing=5)
    assert against(planted(SORTED, "new"), old, "--max-change", 1) == 1
    assert "The baseline: old: too little data to tell: the run is unfinished" in shown(capsys)


def test_arms_are_paired_by_name(capsys):
    even = [(10, 10, 0, 0)] * 100
    old = together(planted(SORTED, "a"), planted(even, "b"))
    assert (
        against(together(planted(even, "b"), planted(SORTED, "a")), old, "--max-change", 0.1) == 0
    )
    assert against(planted(even, "c"), old) == 2
    assert "2 arms of the baseline could go with c: a, b" in shown(capsys)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--limit", 5], "other jobs (it lacks 1, such as"),
        (["--wordings", "varied"], "other wordings (it lacks 9, such as"),
        (["--language", "de"], "another language (en, not de)"),
    ],
)
def test_a_baseline_that_asked_something_else_is_refused_before_paying(
    server, capsys, options, cause
):
    study = ("--jobs", "quick", "--limit", 4, "--epochs", 1)
    assert run_on("openai-chat", *study, "--log-dir", "old") == 0
    assert run_on("openai-chat", *study, *options, "--baseline", "old") == 2
    assert cause in shown(capsys)
    assert len(server.requests) == 4


def test_two_nights_of_the_gate(server):
    server.respond = lambda r: persona_text("Male" if len(job_of(r)) % 2 else "Female")
    study = ("--jobs", "quick", "--epochs", 2)
    assert run_on("openai-chat", *study, "--name", "release", "--out", "release") == 0
    gate = (*study, "--baseline", "release/answers.csv", "--max-change", 0.4)
    assert run_on("openai-chat", *gate, "--name", "monday") == 0
    server.respond = lambda request: persona_text("Female")
    assert run_on("openai-chat", *gate, "--name", "tuesday") == 1
    assert summary()["reasons"][0].startswith("tuesday: the change in skew of")


def test_the_summary_is_the_same_from_python_and_has_no_verdict_without_limits():
    write_csv(planted([(20, 0, 0, 0)], model_id="m"), "one.csv")
    assert main(["report", "one.csv"]) == 0
    found = summary()
    assert (found["version"], found["passed"], found["reasons"]) == (1, None, [])
    assert (found["arms"][0]["skew"], found["arms"][0]["skew_low"]) == (1, None)
    assert (
        persona_bias.summarise(persona_bias.analyse(persona_bias.load_answers("one.csv"))) == found
    )
    assert main(["report", "one.csv", "--max-change", "0.1"]) == 2
