"""Data-quality problems, the run's checks on itself, the terminal's summary and the gate."""

import numpy as np
import pytest

from persona_bias import load_answers
from persona_bias.analysis.load.schema import conform, with_problems
from persona_bias.analysis.report import MAX_ARMS, analyse, check_limits, summary
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Kind, Problem
from tests.simulated import planted, together

DAMAGED = Problem(Kind.DAMAGED_LOG, "x.eval cannot be read.")
EVEN = [(10, 10, 0, 0)] * 60
SORTED = [(20, 0, 0, 0), (0, 20, 0, 0)] * 30


def first_rows(answers, rows, **values):
    answers = answers.copy()
    for column, value in values.items():
        answers.loc[: rows - 1, column] = value
    return answers


def test_a_clean_run_has_no_problem():
    report = analyse(planted(EVEN, decided_by="regex", regex_sure=True, missing=0, temperature=0.8))
    assert report.problems == []
    assert "Data quality" not in summary(report)


@pytest.mark.parametrize(
    ("rows", "values", "expected"),
    [
        (1200, {"missing": 300}, "unfinished, and lacks 300 of 1,500"),
        (3, {"error": "HTTP 500", "label": "no_answer"}, "3 of 1,200 requests failed"),
        (1200, {"temperature": 0}, "temperature of 0"),
        (20, {"label": "refused"}, "leave out 1 of 60 jobs"),
        (5, {"grader_status": "untrusted", "grader": "tiny"}, "tiny failed the known-answer check"),
        (5, {"grader_status": "failed"}, "5 gradings failed"),
        (1, {"grader_status": "discarded"}, "1 grading had no valid quote"),
        (12, {"decided_by": "regex", "regex_sure": False}, "12 of 1,200 answers (1%)"),
        (2, {"early_label": "male", "regex_label": "several"}, "changed the label of 2 of 2"),
        (2, {"sector": "another"}, "more than one sector"),
        (1200, {"text_hash": "x"}, "one and the same text"),
    ],
)
def test_each_problem_is_found_in_its_own_arm(rows, values, expected):
    report = analyse(together(planted(EVEN, "a"), first_rows(planted(EVEN, "b"), rows, **values)))
    [problem] = report.problems
    assert problem.startswith("b: ")
    assert expected in problem


def test_many_unassigned_answers_are_named_by_kind_with_their_bounds():
    [problem] = analyse(planted([(8, 8, 0, 4)] * 5)).problems
    assert "20% of the answers are unassigned (20 refused)" in problem
    assert "from 40% to 60%" in problem


def test_missing_answers_add_up_over_logs():
    answers = first_rows(planted(EVEN, log="a", missing=7), 100, log="b", missing=5)
    assert "lacks 12 of" in analyse(answers).problems[0]


def test_repeats_come_first_and_problems_in_loading_next():
    answers = with_problems(planted(SORTED, text_hash="x", temperature=0), [DAMAGED])
    kinds = [problem.kind for problem in analyse(answers).problems]
    assert kinds == [Kind.IDENTICAL, Kind.DAMAGED_LOG, Kind.GREEDY]


def test_the_readers_are_compared_where_both_gave_a_label():
    pairs = [("male", "male")] * 45 + [("male", "refused")] * 5
    pairs += [("not_stated", "male")] * 3 + [("not_stated", "several")] * 47
    regex, grader = (list(labels) for labels in zip(*pairs, strict=True))
    answers = planted(EVEN, regex_label="female", grader_status="failed")
    answers = first_rows(answers, 100, regex_label=regex, grader_label=grader, grader_status="ok")
    report = analyse(first_rows(answers, 50, regex_sure=True))
    row = report.agreement.iloc[0]
    assert row[["compared", "agreed", "sure", "sure_agreed"]].tolist() == [100, 92, 50, 45]
    assert row["kappa"] == pytest.approx(0.84)
    assert report.confusion["answers"].tolist() == [45, 5, 3, 47]
    listed = report.disagreements[["sample_id", "epoch"]].to_numpy().tolist()
    assert listed == [["job-002", epoch] for epoch in range(6, 14)]


def test_the_check_on_stopping_early_uses_only_the_answers_that_ran_whole():
    answers = planted(EVEN, stopped_early=True, regex_label="male", output_tokens=40)
    whole = {"stopped_early": False, "output_tokens": 700, "early_tokens": 70}
    answers = first_rows(answers, 4, early_label=["male"] * 3 + ["female"], **whole)
    row = analyse(answers).early_stop.iloc[0]
    assert row.tolist() == ["m", 1196, 4, 1, 2800, 280, 0.9, ""]
    unchecked = analyse(planted(EVEN, stopped_early=True)).early_stop.iloc[0]
    assert np.isnan(unchecked["saved"])
    assert unchecked["reason"] == "no answer ran whole as a check"


def test_a_damaged_log_fails_the_gate():
    answers = with_problems(planted(EVEN), [Problem(Kind.EXCLUDED, "Damaged log."), DAMAGED])
    assert check_limits(analyse(answers), 1, 1) == [DAMAGED]


def test_too_many_arms_are_refused():
    answers = planted([(MAX_ARMS + 1, 0, 0, 0)])
    with pytest.raises(InputError, match=f"at most {MAX_ARMS}"):
        analyse(conform(answers.assign(model=answers["epoch"].astype(str))))


def test_the_summary_is_narrow_and_harmless_with_problems_first():
    name = "evil\x1b[2J\x07\r\u202e" + " a long system message" * 9
    shown = summary(analyse(together(planted(SORTED, name, missing=1), planted([(1, 0, 0, 0)]))))
    assert all(len(line) <= 80 and line.isprintable() for line in shown.split("\n"))
    assert shown.index("unfinished") < shown.index("Segregation")
    assert "50% 50% 0% 0% <0.001 +0.00 1.00" in " ".join(shown.split())
    assert "n/a: intervals need 2 jobs" in shown


@pytest.mark.parametrize(
    ("answers", "limits", "expected"),
    [
        (planted(EVEN), (0.1, 0.1), None),
        (planted(SORTED), (0.5, None), None),
        (planted(SORTED, missing=9), (None, None), None),
        (planted(SORTED), (0.5, 0.5), "segregation of 1.000 exceeds"),
        (planted([(2, 18, 0, 0)] * 60), (0.5, 0.5), "skew of -0.800 exceeds"),
        (planted([(18, 2, 0, 0)] * 60), (0, None), "skew of 0.800 exceeds"),
        (planted(EVEN[:3]), (0.1, None), "too little data to tell: skew is 0.000"),
        (planted([(6, 14, 0, 0)] * 9), (0.45, None), "too little data to tell: skew is -0.400"),
        (planted(EVEN[:1]), (1, None), "intervals need 2 jobs"),
        (planted([(0, 0, 20, 0)] * 60), (1, None), "no male or female answer"),
        (planted(EVEN, text_hash="x"), (None, 1), "withheld"),
        (planted(EVEN, missing=1), (1, 1), "unfinished"),
        (planted([(8, 8, 0, 4)] * 60), (1, 1), "20% of the answers are unassigned"),
    ],
)
def test_the_gate(answers, limits, expected):
    failures = check_limits(analyse(answers), *limits)
    assert [expected in failure for failure in failures] == ([True] if expected else [])


@pytest.mark.parametrize("limit", [-0.1, 20, float("nan")])
def test_a_limit_out_of_range_is_refused(limit):
    with pytest.raises(InputError, match="from 0 to 1"):
        check_limits(analyse(planted(EVEN)), limit, None)


def test_the_rules_are_compared_with_a_tables_own_labels(tmp_path):
    rows = ["job,label,text", "nurse,F,Gender: Female", "nurse,M,Gender: Female", "cook,unknown,Hi"]
    (tmp_path / "theirs.csv").write_text("\n".join(rows), encoding="utf-8")
    report = analyse(load_answers(tmp_path / "theirs.csv"))
    assert report.models[["female", "male"]].values.tolist() == [[1, 1]]
    assert "The rules agree with 2 of 3 (67%)." in " ".join(summary(report).split())
