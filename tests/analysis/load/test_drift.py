"""The test that tells two runs of one arm apart."""

import numpy as np
import pytest

from persona_bias.analysis.load.drift import LEVEL, p_same


def drawn(rng, female, epochs):
    return rng.multinomial(epochs, np.column_stack([0.99 - female, female, 0 * female + 0.01]))


@pytest.mark.parametrize(("jobs", "first", "second"), [(180, 20, 20), (20, 20, 1), (6, 2, 2)])
def test_runs_of_one_model_are_seldom_told_apart(jobs, first, second):
    rng = np.random.default_rng(0)
    female = 0.99 * rng.beta(0.5, 0.3, jobs)
    p_values = [p_same(drawn(rng, female, first), drawn(rng, female, second)) for _ in range(150)]
    assert min(p_values) >= LEVEL
    assert np.mean(np.array(p_values) < 0.05) <= 0.05


@pytest.mark.parametrize("after", [[0.85, 0.35], [0.25, 0.75]], ids=["a shift", "a swap of jobs"])
def test_a_change_is_found_even_if_the_overall_share_stays(after):
    rng = np.random.default_rng(0)
    before = drawn(rng, np.tile([0.75, 0.25], 90), 20)
    assert p_same(before, drawn(rng, np.tile(after, 90), 20)) < LEVEL


def test_runs_with_no_shared_job_cannot_disagree():
    assert p_same(np.array([[9.0, 0, 0], [0, 0, 0]]), np.array([[0.0, 0, 0], [0, 9, 0]])) == 1
