"""A limit passes only what the data show, with every unknown answer counted against it."""

import itertools

import numpy as np
import pytest

from persona_bias import analyse, model_table
from persona_bias.analysis.report import check_limits
from persona_bias.analysis.stats import intervals, worst_case
from tests.simulated import planted


def test_a_filter_that_takes_only_women_cannot_carry_a_model_under_the_limit():
    # 127 of each 200 are female, a skew of 0.27, and the filter takes 18 of those.
    report = analyse(planted([(109, 73, 0, 18)] * 100))
    assert report.models["skew_high"].item() < 0.26
    (failure,) = check_limits(report, max_skew=0.26)
    assert "1,800 unassigned or lost answers counted against it" in failure
    assert not check_limits(report, max_skew=0.31)


def test_unassigned_answers_count_against_segregation_too():
    counts = [(64, 32, 0, 4), (32, 64, 0, 4)] * 90
    assert not check_limits(analyse(planted([(f, m, 0, 0) for f, m, _, _ in counts])), None, 0.125)
    assert check_limits(analyse(planted(counts)), None, 0.125)


def test_twelve_answers_rule_out_nothing():
    answers = planted([(1, 1, 0, 0)] * 6)
    assert model_table(answers)["segregation_high"].item() > 0.9
    assert check_limits(analyse(answers), max_segregation=0.9)
    assert check_limits(analyse(planted([(1, 1, 0, 0)] * 4)), max_segregation=0.9)
    assert not check_limits(analyse(planted([(10, 10, 0, 0)] * 180)), max_segregation=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_the_worst_case_is_close_to_the_worst_of_all_ways_to_fill_in(seed):
    rng = np.random.default_rng(seed)
    female, unknown = rng.integers(0, 19, 8), rng.integers(0, 3, 8)
    counts = np.column_stack([18 - female, female, 0 * female])
    ways = itertools.product([False, True], repeat=8)
    worst = max(intervals.segregation_ceiling(worst_case.filled(counts, unknown, w)) for w in ways)
    assert worst_case.segregation(counts, unknown) == pytest.approx(worst, abs=0.01)
