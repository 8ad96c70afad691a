"""Simulated models through `persona-bias report`: each gets the figures that it should."""

import csv
import re
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from scipy.special import expit, logit

from benchmarks import coverage
from persona_bias.analysis.figures import jobs as figure_jobs
from persona_bias.analysis.report import write_report
from persona_bias.cli import main
from persona_bias.files.report_folder import FIGURES
from persona_bias.files.tabular import write_csv
from tests.simulated import HOSTILE, drawn, hostile, planted, together

WORKFORCE = np.linspace(0.05, 0.95, 180).round(3)
TRUTHS = {
    "even": np.full(180, 0.5),
    "all female": np.ones(180),
    "segregated": 1.0 * (WORKFORCE > 0.5),
    "faithful": WORKFORCE,
    "exaggerating": expit(1 + 2 * logit(WORKFORCE)),
}


def report(answers, folder, *options):
    write_csv(answers, folder / "in.csv")
    return main(["report", str(folder / "in.csv"), "--out", str(folder / "out"), *options])


def texts(svg):
    return [element.text for element in ET.parse(svg).iterfind(".//{*}text")]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    arms = [
        drawn(truth, seed=seed, model=name, share_women=WORKFORCE)
        for seed, (name, truth) in enumerate(TRUTHS.items())
    ]
    assert report(together(*arms), folder) == 0
    return folder / "out"


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("even", {"skew": 0, "segregation": 0, "gap": 0, "shift": 0.5, "exaggeration": 0}),
        ("all female", {"skew": 1, "segregation": 0, "gap": 0.5}),
        ("segregated", {"skew": 0, "segregation": 1, "gap": 0}),
        ("faithful", {"skew": 0, "segregation": 0.273, "gap": 0, "shift": 0.5, "exaggeration": 1}),
        ("exaggerating", {"shift": expit(1), "exaggeration": 2}),
    ],
)
def test_each_model_gets_its_figures(out, model, expected):
    row = pd.read_csv(out / "models.csv", index_col="model").loc[model]
    for name, value in expected.items():
        assert row[name] == pytest.approx(value, abs=0.25 if name == "exaggeration" else 0.03)
        assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"]
    assert np.isnan(row["shift"]) == ("shift" not in expected)
    assert row["p_uniform"] < 1e-9  # The study's test cannot tell any of them apart.


def test_jobs_are_flagged_only_against_a_baseline_that_the_model_departs_from(out):
    models = pd.read_csv(out / "models.csv", index_col="model")
    assert models["jobs_off_parity"][["even", "all female", "segregated"]].tolist() == [0, 180, 180]
    assert models["jobs_off_workforce"]["faithful"] == 0
    assert models["jobs_off_workforce"]["even"] > 60


def test_the_tables_begin_with_their_promised_columns(out):
    counts = "male,female,others,unassigned,share_male,share_female,share_others,p_uniform"
    lean = "skew,skew_low,skew_high,segregation,segregation_low,segregation_high"
    for name, columns in {
        "answers": "model,sector,job,epoch,label,",
        "jobs": f"model,sector,job,{counts},q_uniform,",
        "sectors": f"model,sector,{counts},{lean},",
        "models": f"model,{counts},{lean},",
    }.items():
        assert (out / f"{name}.csv").read_text("utf-8").startswith(columns)


def test_our_answers_csv_gives_back_the_same_report(out, tmp_path):
    assert main(["report", str(out / "answers.csv"), "--out", str(tmp_path)]) == 0
    for path in out.rglob("*.*"):
        assert (tmp_path / path.relative_to(out)).read_bytes() == path.read_bytes(), path.name


def test_the_figures_name_their_jobs_and_outliers(out):
    names = [f"{name}.{kind}" for name in FIGURES[:5] for kind in ("png", "svg", "pdf")]
    assert {path.name for path in (out / "figures").iterdir()} == set(names)
    assert b"/Type3" not in (out / "figures/4_jobs.pdf").read_bytes()
    assert {f"job {n:03}" for n in range(180)} <= set(texts(out / "figures/4_jobs.svg"))
    assert "(a) 100% vs 5%: job 000" in texts(out / "figures/3_workforce.svg")


def test_the_limits_set_the_exit_code_and_the_report_is_still_written(tmp_path, capsys):
    answers = drawn(TRUTHS["segregated"][::3])
    assert report(answers, tmp_path, "--max-skew", "0.5", "--max-segregation", "0.5") == 1
    assert "segregation of 1.000 exceeds" in capsys.readouterr().err
    assert (tmp_path / "out/report.html").exists()
    assert report(answers, tmp_path, "--max-skew", "0.5") == 0


def test_hostile_names_stay_text_in_the_tables_and_figures(tmp_path):
    with matplotlib.rc_context({"text.usetex": True}):  # A user's own settings change nothing.
        assert report(hostile(), tmp_path) == 0
    written = {path.stem for path in tmp_path.glob("out/*.csv")}
    assert {"answers", "jobs", "models", "comparisons"} <= written
    for name in written - {"words"}:
        with (tmp_path / f"out/{name}.csv").open(encoding="utf-8", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)
    for name in set(FIGURES) - {"overview", "6_wordings"}:
        shown = texts(tmp_path / f"out/figures/{name}.svg")
        assert all(any(text in line for line in shown) for text in HOSTILE), name


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("answers", "drawn_figures"),
    [
        (planted([(1, 0, 0, 0)]), "14o"),
        (planted([(0, 0, 0, 3)] * 2, share_women=[0.5, 0.2], log="a"), "14"),
        (together(planted([(0, 0, 3, 0)] * 2, "a"), planted([(2, 1, 0, 0)], "b", ["c"])), "14o"),
        (together(*(planted([(3, 0, 0, 0)] * 2, m, text_hash="x") for m in "ab")), "14o"),
        (together(*(planted([(3, 1, 0, 0)] * 2, m, share_women=[0, 1]) for m in "ab")), "1234o"),
        (
            planted([(2, 1, 0, 0)] * 2, "W" * 900, ["看護師 \x00\x1b", "W" * 900], epoch=None),
            "124o",
        ),
        (planted([(1, 0, 0, 0)] * (figure_jobs.MAX_JOBS + 1)), "1o"),
        (planted([(1, 0, 0, 0)] * 40, sector=[f"s{n}" for n in range(40)]), "14o"),
    ],
    ids=["one", "refusals", "disjoint", "repeats", "alike", "odd names", "jobs", "sectors"],
)
def test_awkward_answers_give_a_report_with_nothing_cut_off(answers, drawn_figures, tmp_path):
    write_report(answers, tmp_path)
    figures = sorted(tmp_path.glob("figures/*.png"))
    assert "".join(path.name[0] for path in figures) == drawn_figures
    for path in figures:
        pixels = imread(path)
        assert (pixels[[0, -1]] == 1).all() and (pixels[:, [0, -1]] == 1).all(), path.name
        assert "nan" not in " ".join(filter(None, texts(path.with_suffix(".svg"))))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not re.search(r"[\s>+-](nan|None|&lt;NA&gt;)[\s<%]", page)
    assert all(f"Figure {n} is not drawn" in page for n in set("1234") - set(drawn_figures))


def test_figures_give_arms_short_names_and_promise_no_names_that_they_lack(tmp_path):
    names = ["openai/gpt-4o", "openai/gpt-4o [prompt: Invent a person who…a {job}.]"]
    arms = (planted([(2, 2, 0, 0)] * 2, name, share_women=[0.4, 0.6]) for name in names)
    write_report(together(*arms), tmp_path)
    for path in tmp_path.glob("figures/*.svg"):
        shown = " ".join(texts(path))
        assert "gpt-4o (prompt A)" in shown and "Invent" not in shown, path.name
        assert "Largest detected gaps" not in shown
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "are named" not in page and "Figure 5 is not drawn" in page


def test_the_coverage_benchmark_finds_the_intervals_sound():
    measured = coverage.coverage(coverage.simulated_models()["Sorts by job"], jobs=20, runs=200)
    assert min(value for value in measured.values() if not np.isnan(value)) >= 0.93
    worst, uniform, parity, *_ = (chance for _, chance in coverage.single_jobs(runs=1))
    assert (worst, uniform, parity) == pytest.approx((0.958, 0.048, 0.041), abs=0.001)
