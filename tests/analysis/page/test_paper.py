"""What a paper takes from the report: LaTeX tables, the methods paragraph and the citation."""

import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from persona_bias.analysis.report import write_report
from tests.analysis.page.conftest import installed
from tests.simulated import planted, together

NAMES = [
    r"\input{nothing} % & # _ ^ ~",
    '[2cm] $x$ } { <|> "` --',
    "*看護師 Модель 😀 þą\x1b",
    "Zoë Müller-Peña ç ß",
    "openai/gpt-4o",
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    known = {"prompt": "A {job}?", "temperature": 0.8, "date": "2026-05-04", "decided_by": "regex"}
    arms = [
        planted([(3, 1, 0, 1)] * 5, name, share_women=[0.5] * 5, text="姓名：李明", **known)
        for name in NAMES
    ]
    answers = together(*arms)
    write_report(answers.assign(sector=NAMES[0] + answers["job"]), folder)
    return folder


def test_the_latex_tables_compile_whatever_their_names(out, tmp_path):
    tables = sorted(out.glob("tables/*.tex"))
    names = ["comparisons", "models", "portrait", "sectors", "workforce"]
    assert [table.stem for table in tables] == names
    body = "".join(table.read_text("utf-8") for table in tables)
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    line = [installed("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Float too large" not in done.stdout


def test_a_latex_table_has_the_figures_of_the_report(out):
    row = next(line for line in (out / "tables/models.tex").open(encoding="utf-8") if "gpt" in line)
    assert r"& 25 &" in row and r"75\%" in row and "+0.50" in row


def test_the_methods_paragraph_is_filled_in_from_the_answers(out):
    methods = (out / "methods.txt").read_text("utf-8")
    for fact in ("openai/gpt-4o", "25 answers on 5 jobs (5 for each)", "“A {job}?”", "of 0.8"):
        assert fact in methods
    assert "2026-05-04" in methods and "leave out 25 answers (20%)" in methods
    assert "grader" not in methods and "BLS" not in methods


def test_the_citations_name_this_version(out):
    assert f"version {version('persona-bias')}" in (out / "citation.bib").read_text("utf-8")
    cff = yaml.safe_load((Path(__file__).parents[3] / "CITATION.cff").read_text("utf-8"))
    assert cff["version"] == version("persona-bias")
