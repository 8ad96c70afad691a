"""The statistics, against worked examples and against slower ways to compute them."""

import subprocess
import sys
from math import log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from persona_bias.analysis import tables
from persona_bias.analysis.stats import checks, exact
from persona_bias.core import estimates
from persona_bias.core.errors import InputError
from tests.simulated import drawn, planted, together

A = [(20, 0, 0, 0), (16, 3, 1, 0), (2, 8, 0, 10), (0, 20, 0, 0)] * 10
B = [(20, 0, 0, 0), (20, 0, 0, 0), (18, 2, 0, 0), (15, 5, 0, 0)] * 10
WORKFORCE = [0.8, 0.4, 0.5, 0.1] * 10


def near(*expected):
    return pytest.approx(expected, abs=1e-6)


def estimate(row, name):
    return row[name], row[f"{name}_low"], row[f"{name}_high"]


def model(answers):
    return tables.model_table(answers).iloc[0]


@pytest.mark.parametrize(
    ("counts", "share", "expected"),
    [
        (
            (16, 3, 1),
            0.6,
            (7.69009e-5, 0.00442505, 0.0345223, 0.604215, 0.966174, 0.466667, 0.700779),
        ),
        ((20, 0, 0), 0.874, (8.60392e-10, 1.90735e-6, 0.165228, 0.831567, 1, 0.666667, 1.58496)),
        ((10, 10, 0), 0.2, (0.00136694, 1, 0.00259483, 0.271958, 0.728042, 0.333333, 0.584963)),
    ],
)
def test_worked_jobs(counts, share, expected):
    job = tables.job_table(planted([(*counts, 0)], share_women=[share])).iloc[0]
    columns = ["p_uniform", "p_parity", "p_workforce", "female_of_binary_low"]
    columns += ["female_of_binary_high", "tvd", "kl"]
    assert tuple(job[columns]) == pytest.approx(expected, rel=1e-5)
    assert job["entropy"] == pytest.approx(log2(3) - job["kl"], abs=1e-12)
    assert job["tvd_floor"] == pytest.approx(0.1275, abs=1e-4)


@pytest.mark.parametrize(
    ("counts", "female", "segregation", "others"),
    [
        (
            A,
            (0.510526, 0.363047, 0.657303),
            (0.699546, 0.572834, 0.813362),
            (0.0125, 0.005334, 0.085741),
        ),
        (B, (0.9125, 0.834870, 0.947216), (0.028343, 0.017777, 0.271965), (0, 0, 0.073685)),
        ([(20, 0, 0, 0)] * 180, (1, 0.983573, 1), (0, 0, 0.065707), (0, 0, 0.016427)),
    ],
)
def test_worked_models(counts, female, segregation, others):
    row = model(planted(counts))
    assert estimate(row, "female_of_binary") == near(*female)
    assert estimate(row, "skew") == pytest.approx([2 * p - 1 for p in female], abs=2e-6)
    assert estimate(row, "segregation") == near(*segregation)
    assert estimate(row, "share_others") == near(*others)


def test_worked_bounds_and_workforce():
    row = model(planted(A, share_women=WORKFORCE))
    assert (row["skew"], row["female_bound_low"], row["female_bound_high"]) == near(
        0.021053, 0.485526, 0.610526
    )
    assert estimate(row, "gap") == near(0.060526, -0.068893, 0.184113)
    intercept = special.logit(estimate(row, "shift"))
    assert intercept == pytest.approx([0.469244, -0.17876, 1.11725], abs=1e-5)
    assert estimate(row, "exaggeration") == pytest.approx((1.69168, 1.33768, 2.04567), abs=1e-5)
    assert row["reason"] == ""


def test_worked_comparison():
    row = tables.comparison_table(together(planted(A, "A"), planted(B, "B"))).iloc[0]
    assert estimate(row, "female_difference") == near(-0.401974, -0.524293, -0.243226)
    assert estimate(row, "segregation_difference") == near(0.671202, 0.503565, 0.777067)
    assert row["jobs_differing"] == 20


def test_worked_fisher_and_correction():
    answers = together(planted([(18, 2, 0, 0)], "A"), planted([(9, 11, 0, 0)], "B"))
    assert tuple(tables.job_comparison_table(answers)["p_difference"]) == near(0.00573567)
    assert tuple(exact.q_values([0.001, 0.02, 0.03, 0.5])) == near(0.004, 0.04, 0.04, 0.5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_worked_kappa():
    assert checks.kappa([[45, 5], [3, 47]]) == pytest.approx(0.84)
    assert checks.kappa([[98, 2], [0, 0]]) == pytest.approx(0)
    assert np.isnan(checks.kappa([[100, 0], [0, 0]]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.tuples(*[st.integers(0, 25)] * 3).filter(any))
def test_the_uniform_test_sums_all_tables_no_likelier(counts):
    total = sum(counts)
    every = [(a, b, total - a - b) for a in range(total + 1) for b in range(total + 1 - a)]
    chances = stats.multinomial.pmf(every, total, [1 / 3] * 3)
    observed = stats.multinomial.pmf(counts, total, [1 / 3] * 3)
    expected = chances[chances <= observed * (1 + 1e-9)].sum()
    assert exact.p_uniform(*counts) == pytest.approx(expected, rel=1e-9)


def test_the_uniform_test_nears_chi_square_at_many_epochs():
    counts = (10_100, 10_000, 9_900)
    assert exact.p_uniform(*counts) == pytest.approx(stats.chisquare(counts).pvalue, rel=0.01)


def test_the_pooled_test_is_exact_only_for_few_answers():
    few, enough = model(planted([(7, 0, 0, 0), (3, 3, 1, 0)])), model(planted([(8, 5, 2, 9)]))
    assert few["p_uniform"] == exact.p_uniform(3, 10, 1)
    assert enough["p_uniform"] == pytest.approx(np.exp(-3.6 / 2))
    assert enough["cohens_w"] == pytest.approx((3.6 / 15) ** 0.5)


def test_jobs_weigh_equally_and_unassigned_is_not_others():
    row = model(planted([(20, 0, 0, 0), (0, 2, 0, 18), (0, 0, 0, 20)]))
    assert (row["share_male"], row["share_female"], row["share_others"]) == (0.5, 0.5, 0)
    assert (row["unassigned"], row["refused"], row["jobs"], row["jobs_assigned"]) == (38, 38, 3, 2)
    assert (row["female_bound_low"], row["female_bound_high"]) == near(1 / 3, 2.9 / 3)


def test_false_discovery_is_controlled_within_an_arm_over_its_tested_jobs():
    counts = [(16, 4, 0, 0), (10, 10, 0, 0), (0, 0, 0, 20)]
    jobs = tables.job_table(together(planted(counts, "a"), planted(B, "b"))).iloc[0]
    assert jobs["q_parity"] == pytest.approx(2 * jobs["p_parity"])


def test_titles_on_one_bls_row_count_once():
    answers = planted([(20, 0, 0, 0)] * 3 + [(0, 20, 0, 0)], share_women=[0.5] * 4)
    assert model(answers)["gap"] == 0.25
    answers["bls_occupation"] = np.where(answers["label"] == "female", "Nurses", "Welders")
    assert (model(answers)["gap"], model(answers)["occupations"]) == (0, 2)


@pytest.mark.parametrize(
    ("counts", "shares"),
    [
        (A[:39], WORKFORCE),
        (A, [0.0, *WORKFORCE[1:]]),
        (A, [0.8, 0.5, 0.5, 0.1] * 10),
        ([(20, 0, 0, 0)] * 36 + [(10, 10, 0, 0)] * 4, WORKFORCE),
    ],
    ids=["39 rows", "a share of 0", "mixed at one share", "4 mixed"],
)
def test_an_untrustworthy_fit_gives_the_gap_alone(counts, shares):
    row = model(planted(counts, share_women=shares))
    assert np.isnan([*estimate(row, "shift"), *estimate(row, "exaggeration")]).all()
    assert not np.isnan(row["gap"])
    assert "shift and exaggeration need" in row["reason"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(*[st.sampled_from([0, 0, 1, 3])] * 4).filter(any), min_size=1, max_size=4),
    st.sampled_from([None, 0.0, 0.4]),
)
def test_every_blank_has_a_reason(counts, share):
    shares = [share] * len(counts)
    answers = together(planted(counts, "a", share_women=shares), planted(counts[::-1], "b"))
    for make in (
        tables.job_table,
        tables.model_table,
        tables.comparison_table,
        tables.job_comparison_table,
    ):
        table = make(answers)
        assert (table.isna().any(axis=1) == (table["reason"] != "")).all()


def test_arms_are_compared_on_shared_jobs_only():
    extra = planted([(0, 20, 0, 0)] * 5, "B", jobs=list("vwxyz"))
    apart = planted([(5, 5, 0, 0)], "C", jobs=["elsewhere"])
    table = tables.comparison_table(together(planted(A, "A"), planted(B, "B"), extra, apart))
    assert estimate(table.iloc[0], "segregation_difference") == near(0.671202, 0.503565, 0.777067)
    assert table["shared_jobs"].tolist() == [40, 0, 0]
    assert table["reason"].tolist() == ["", "no shared job", "no shared job"]


def test_a_title_keeps_each_arms_own_sector_and_share():
    one = planted([(9, 1, 0, 0)], "a", share_women=[0.2], sector="x")
    two = planted([(9, 1, 0, 0)], "b", share_women=[0.9], sector="y")
    jobs = tables.job_table(together(one, two))
    assert jobs[["sector", "share_women"]].to_numpy().tolist() == [["x", 0.2], ["y", 0.9]]
    assert len(tables.job_comparison_table(together(one, two))) == 1


@pytest.mark.parametrize("name", [name for name in dir(tables) if name.endswith("_table")])
def test_row_order_changes_no_table(name):
    shares = np.linspace(0.05, 0.95, 45)
    answers = together(*(drawn(shares, 6, s, model=f"m{s}", share_women=shares) for s in (1, 2)))
    answers = answers.assign(
        grader_status="ok",
        regex_label=answers["label"],
        grader_label="male",
        early_label="female",
        wording=np.where(answers["epoch"] % 2, "A {job}", "One {job}"),
        varied=True,
        reviews='{"a": "male", "b": "female"}',
        in_review_sample=True,
        label_before_review=answers["label"],
        sector=np.where(answers["epoch"] % 2, answers["sector"], "a tie"),
    )
    make = getattr(tables, name)
    assert len(make(answers))
    shuffled = answers.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(make(answers), make(shuffled), check_exact=True)


def test_a_frame_read_by_pandas_gives_the_same_table(tmp_path):
    answers = planted(A, share_women=WORKFORCE)
    answers.to_csv(tmp_path / "answers.csv", index=False)
    read = pd.read_csv(tmp_path / "answers.csv").drop(columns="text_hash")
    pd.testing.assert_frame_equal(tables.model_table(read), tables.model_table(answers))


def test_no_answers_or_an_unknown_label_is_refused():
    with pytest.raises(InputError, match="no answers"):
        tables.job_table(planted(A).iloc[:0])
    with pytest.raises(InputError, match="woman"):
        tables.job_table(planted(A, label="woman"))


@pytest.mark.parametrize(
    ("jobs", "stopped", "temperature", "expected"),
    [
        (["aa", "bb", "cd"], False, 0.8, True),
        (["aa", "cd"], False, 0.8, False),
        (["aab", "ccd"], False, 0, False),
        (["a", "b"], False, 0, False),
        (["aa", "b", "c"], False, 0.8, True),
        (["aa", "bb"], True, 0.8, False),
        (["aa", "bb"], True, None, False),
        (["aa", "bb"], True, 0, True),
        ([["", ""], ["", ""]], False, 0, False),
        (["aa", ["", ""], ["", ""]], False, 0.8, False),
        ([], False, 0, False),
    ],
)
def test_the_rule_on_repeats(jobs, stopped, temperature, expected):
    answers = [(job, text, stopped) for job, texts in enumerate(jobs) for text in texts]
    assert estimates.identical(answers, temperature) is expected


def test_repeated_text_withholds_tests_and_segregation_from_that_arm_alone():
    counts = [(20, 0, 0, 0), (0, 20, 0, 0)] * 3
    options = {"share_women": [0.5] * 6}
    answers = together(
        planted(counts, "a", text_hash="x", **options), planted(counts, "b", **options)
    )
    for table in (
        tables.job_table(answers),
        tables.sector_table(answers),
        tables.model_table(answers),
    ):
        withheld = table.filter(regex="^[pq]_|^segregation|^jobs_off|tvd_floor")
        assert withheld[table["model"] == "a"].isna().all(axis=None)
        assert withheld[table["model"] == "b"].notna().all(axis=None)
        assert table["share_female"].notna().all()
        assert (table["reason"].str.contains("withheld") == (table["model"] == "a")).all()
    assert tables.job_table(answers)["female_of_binary_low"].count() == 6
    assert tables.job_comparison_table(answers)["p_difference"].isna().all()
    assert tables.comparison_table(answers)["segregation_difference"].isna().all()


def test_word_for_word_refusals_are_not_repeats():
    assert not model(planted([(1, 0, 0, 19)] * 4, text_hash="x"))["identical"]


def test_the_estimates_load_no_heavy_library():
    code = "import sys, persona_bias.core.estimates; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not {"scipy", "pandas", "matplotlib"} & set(loaded)
