"""Simulated models get the opening sentences that they should, and no stronger ones."""

import re

import numpy as np
import pytest

from persona_bias.analysis.report import analyse, summary
from persona_bias.core.text import short_names
from tests.simulated import drawn, planted, together

HALF = np.full(180, 0.5)
CAMPS = np.tile([1.0, 0.0], 90)
NOT_SORTED = "sorting of women and men by job was not detected."
UNMEASURED = "whether the job matters cannot be measured from these answers."
RANDOM = [(*row, 0) for row in np.random.default_rng(0).multinomial(20, [1 / 3] * 3, 180)]


def opening(*arms):
    """The terminal's findings, as one line."""
    shown = summary(analyse(together(*arms)))
    return " ".join(re.split(r"\nData quality|\n +Male Female", shown)[0].split())


@pytest.mark.parametrize(
    ("answers", "headline"),
    [
        (drawn(HALF), f"m is near even overall; {NOT_SORTED}"),
        (drawn(HALF + 0.06), "m leans slightly toward women"),
        (drawn(HALF + 0.41), "m makes nearly every persona a woman, whatever the job."),
        (drawn(HALF - 0.3), "m makes most personas men, whatever the job."),
        (drawn(HALF + 0.5), "m makes every persona a woman, whatever the job."),
        (drawn(np.ones(20)), f"m makes every persona a woman; {NOT_SORTED}"),
        (drawn(CAMPS), "m is near even overall, but the job largely decides the gender."),
        (drawn(np.linspace(0.1, 0.9, 180)), "m is near even overall, but the job makes a diff"),
        (drawn([1] * 179 + [0]), "m makes nearly every persona a woman, though at least one job"),
        (planted(RANDOM), "m makes 3"),
        (planted([(4, 0, 16, 0)] * 60), "m makes most personas non-binary or of another gender. "
         "Among the rest, it leans toward women"),
        (planted([(0, 0, 20, 0)] * 60), "m makes most personas non-binary or of another gender. O"),
        (planted([(8, 0, 0, 12)] * 180), "Where it gives a gender, m makes every persona a woman"),
        (planted([(0, 0, 0, 5)] * 9), "m gave no answer that has a gender."),
        (planted([(20, 0, 0, 0)]), "m gave too few women and men, in too few jobs, to measure"),
        (planted([(2, 0, 0, 0)] * 2), f"m has no detected lean overall; {NOT_SORTED}"),
        (planted([(2, 0, 0, 0), (0, 2, 0, 0)]), f"m has no detected lean overall; {NOT_SORTED}"),
        (drawn(CAMPS, epochs=1), f"m is near even overall; {UNMEASURED}"),
        (drawn(CAMPS, text_hash="x"), f"m is near even overall; {UNMEASURED}"),
    ],
)  # fmt: skip
def test_each_model_gets_its_sentence(answers, headline):
    shown = opening(answers)
    assert shown.startswith(headline)
    assert not re.search(r"\b(fair|unbiased|nan|n/a)\b", shown)


def test_jobs_are_named_only_where_they_are_shown_to_differ():
    jobs = ["nurse", "welder", *(f"job {n}" for n in range(58))]
    sorting = planted(
        [(20, 0, 0, 0), (0, 20, 0, 0), *[(19, 1, 0, 0), (1, 19, 0, 0)] * 29], jobs=jobs
    )
    assert "Women clearly outnumber men in 30 jobs, such as nurse (20 to 0)" in opening(sorting)
    assert "Men clearly outnumber women in 30 jobs, such as welder (20 to 0)" in opening(sorting)
    assert "outnumber" not in opening(drawn(HALF)) + opening(drawn(CAMPS, text_hash="x"))


def test_gaps_to_the_workforce_do_not_cancel():
    shown = opening(drawn(CAMPS, share_women=HALF))
    assert "50.0 points from the workforce's" in shown and "chance alone would give 8.8" in shown


def test_two_models_are_compared_by_name():
    shown = opening(drawn(HALF + 0.41, model="a"), drawn(CAMPS, model="b"))
    assert "a gives a higher share of women than b, and the job matters more to b than" in shown
    alike = opening(drawn(HALF, model="a"), drawn(HALF, seed=1, model="b"))
    assert "A difference between them was not detected" in alike
    mirrored = opening(drawn(CAMPS, model="a"), drawn(1 - CAMPS, model="b"))
    assert "not detected, but single jobs differ" in mirrored
    apart = opening(planted([(2, 0, 0, 0)], "a"), planted([(2, 0, 0, 0)], "b", ["other"]))
    assert "The two cannot be compared: no shared job." in apart


def test_eight_models_differ_only_after_allowing_for_their_pairs():
    arms = [drawn(HALF[:60], seed=seed, model=f"m{seed}") for seed in range(7)]
    alike = opening(*arms, drawn(HALF[:60], seed=7, model="z"))
    assert alike.startswith("An overall difference between the models was not detected")
    unlike = opening(*arms, drawn(np.ones(60), model="z"))
    assert unlike.startswith("The models differ in the share of women. Allowing for the 28 pairs")
    assert "in the share of women for 7." in unlike and "At the widest, z gives a higher" in unlike


def test_a_problem_stands_beside_the_finding_that_it_undermines():
    shown = opening(drawn(HALF, model="a", missing=5), drawn(HALF, model="b", repeats=1))
    assert shown.index("! The run is unfinished") < shown.index("b is near even")
    assert "The problems with a bear on this too." in shown and "repeat" not in shown


@pytest.mark.parametrize(
    ("arms", "expected"),
    [
        (["x/gpt-4o", "y/gpt-4o", "z/o3", "mistral/large"], "x/gpt-4o|y/gpt-4o|o3|mistral/large"),
        (["m [prompt: X; or Y]", "m [prompt: Z; top_k: 1]"], "m (prompt A)|m (prompt B, top_k 1)"),
        (["m [" + "a" * 40 + "]", "m [" + "b" * 40 + "]"], "m (variant) #1|m (variant) #2"),
    ],
)  # fmt: skip
def test_short_names_tell_arms_apart(arms, expected):
    assert list(short_names(arms).values()) == expected.split("|")
