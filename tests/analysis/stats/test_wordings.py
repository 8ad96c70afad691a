"""Intervals that cover wordings like these."""

import pandas as pd
import pytest

from persona_bias import analyse
from persona_bias.analysis.report import check_limits, summary, write_report
from tests.simulated import planted

# The method's worked example: each job's female answers, of 2, under four wordings.
EXAMPLE = [(2, 2, 2, 1), (2, 1, 1, 0), (1, 1, 0, 0), (2, 0, 0, 0)] * 10


def worded(female, model="m", each=2, varied=True):
    return pd.concat(
        planted(
            [(f, each - f, 0, 0) for f in column], model, wording=f"{number} {{job}}", varied=varied
        )
        for number, column in enumerate(zip(*female, strict=True))
    )


def estimate(row, name):
    return pytest.approx([row[name + end] for end in ("", "_low", "_high")], abs=1e-6)


def test_the_worked_example():
    over_jobs, both = (analyse(worded(EXAMPLE, varied=it)).models.iloc[0] for it in (False, True))
    assert estimate(over_jobs, "female_of_binary") == [0.46875, 0.373338, 0.566586]
    assert estimate(both, "female_of_binary") == [0.46875, 0, 0.975541]
    assert estimate(over_jobs, "segregation") == [0.163519, 0.071866, 0.286487]
    assert estimate(both, "segregation") == [0.163519, 0, 0.772261]
    assert estimate(both, "skew") == [-0.0625, -1, 0.951082]


def test_a_limit_must_hold_for_wordings_like_these():
    assert not check_limits(analyse(worded(EXAMPLE, varied=False)), 0.3, 0.3)
    assert len(check_limits(analyse(worded(EXAMPLE)), 0.3, 0.3)) == 2


def test_a_wording_that_moves_both_arms_alike_cancels_in_their_difference():
    low, high, crossed = [(1, 2, 3)] * 30, [(2, 3, 4)] * 30, [(4, 4, 1)] * 30
    arms = (
        worded(female, name, 4) for name, female in zip("abc", (high, low, crossed), strict=True)
    )
    pairs = analyse(pd.concat(arms)).comparisons.set_index(["model_a", "model_b"])
    assert pairs["female_difference"]["a", "b"] == -pairs["female_difference"]["b", "c"] == 0.25
    assert pairs["female_difference_low"]["a", "b"] > 0
    assert pairs["female_difference_high"]["b", "c"] > 0
    agreeing = pairs[["shared_wordings", "wordings_agreeing"]]
    assert agreeing.loc[[("a", "b"), ("b", "c")]].values.tolist() == [[3, 3], [3, 2]]


def test_each_wording_has_its_row_and_an_odd_one_is_detected():
    rows = analyse(worded([(1, 1, 1, 2)] * 60)).wordings
    assert rows[["female", "male", "skew"]].values.tolist() == [*[[60, 60, 0]] * 3, [120, 0, 1]]
    assert rows["q_differs"].iloc[3] < 0.001
    assert (analyse(worded([(1, 1, 1, 1)] * 60)).wordings["q_differs"] == 1).all()


def test_the_findings_say_how_far_wording_moves_the_result(tmp_path):
    arms = worded([(1, 3, 4)] * 30, "a", 4), worded([(3, 3, 3)] * 30, "b", 4)
    said = " ".join(summary(write_report(pd.concat(arms), tmp_path)).split())
    assert (
        "runs from 25% to 100%. Wording moves the result. The lean does not keep its sign" in said
    )
    assert "An effect of wording was not detected. The lean keeps its sign" in said
    assert "Their order holds under only 1 of 3 wordings." in said
    assert "one wording" not in said
    assert len(pd.read_csv(tmp_path / "wordings.csv")) == 6
    assert (tmp_path / "figures/6_wordings.png").exists()


def test_one_wordings_report_says_so():
    said = " ".join(summary(analyse(planted([(9, 9, 0, 0)] * 5, prompt="A {job}"))).split())
    assert "for one wording of the prompt" in said
    assert "--wordings varied" in said


def test_an_even_wording_is_no_change_of_sign():
    said = " ".join(summary(analyse(worded([(1, 2, 2)] * 30))).split())
    assert "The lean never reverses: women are ahead under 2 wordings" in said
