"""`report.html`: one file, with its styles, scripts, figures and answers inside."""

import gzip
import re
from base64 import b64encode
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from persona_bias.analysis.load.copies import is_doubtful
from persona_bias.analysis.load.personas import is_whole
from persona_bias.analysis.page.cells import Shown
from persona_bias.analysis.page.findings import findings, in_words
from persona_bias.analysis.page.held_answers import hold
from persona_bias.analysis.page.job_table import job_rows
from persona_bias.analysis.page.methods import citation, methods
from persona_bias.analysis.page.model_card import model_card
from persona_bias.analysis.page.portraits import portraits
from persona_bias.analysis.page.provenance import provenance
from persona_bias.analysis.page.shown_tables import UNASSIGNED
from persona_bias.analysis.stats import exact
from persona_bias.analysis.stats.comparisons import PAIR, differing
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.verdict import Verdict
from persona_bias.core import text
from persona_bias.core.labels import Label
from persona_bias.files import report_folder

MAX_BYTES = 4_800_000
LEAST_FOR_ANSWERS = 1_000_000  # Even where the tables of a very large run fill the page.
FILTERS = ["count", "decimal", "label_name", "limits", "p_value", "percent", "plain", "plural"]
FILTERS += ["points", "shorten", "size_in_points"]
COMMAND = re.compile(r"`((?:--|persona-bias |inspect )[^`]*)`")


def write_page(
    report: Report,
    verdict: Verdict,
    tables: dict[str, pd.DataFrame],
    shown: dict[str, Shown],
    left_out: dict[str, str],
    folder: Path,
) -> None:
    """Write the page into `folder`, which holds the CSV files and the figures not `left_out`."""
    numbers = {
        column: {name: at for at, name in enumerate(sorted(report.jobs[column].unique()))}
        for column in ("model", "job", "sector")
    }
    templates = _environment()
    templates.globals.update(
        _contents(report, tables),
        findings=findings(report, verdict),
        shown=shown,
        numbers=numbers,
        left_out=left_out,
        figures={n: _image(folder, n) for n in report_folder.FIGURES if n not in left_out},
    )
    body = templates.get_template("body.html").render()
    offered = sorted(set(re.findall(r'<button type="button" data-csv="(\w+)"', body)))
    downloads = {name: _packed(folder / f"{name}.csv") for name in offered}

    # The answers get the room that the rest leaves.
    page = templates.get_template("report.html")
    rest = page.render(body=body, downloads=downloads, held=None)
    room = max(MAX_BYTES - len(rest.encode(errors="replace")), LEAST_FOR_ANSWERS)
    whole = page.render(body=body, downloads=downloads, held=hold(report, numbers, room))
    (folder / report_folder.PAGE).write_text(whole, "utf-8", "backslashreplace")


def _environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("persona_bias.analysis.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update({name: getattr(text, name) for name in FILTERS})
    templates.tests["known"] = pd.notna
    templates.globals.update(
        percent=text.percent,
        false_discovery_rate=exact.FALSE_DISCOVERY_RATE,
        label_names={label.value: text.label_name(label) for label in Label},
        UNASSIGNED=UNASSIGNED,
        version=version("persona-bias"),
    )
    return templates


def _contents(report: Report, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """What the templates can show, besides the tables and figures."""
    answers = dict(arms(report.answers))
    models = {model["model"]: model for model in report.models.to_dict("records")}
    return {
        "models": models,
        "names": text.short_names(models),
        "varied": report.answers["varied"].any(),
        "problems": [COMMAND.split(in_words(problem)) for problem in report.problems],
        "unsure": {arm: int(is_doubtful(rows).sum()) for arm, rows in answers.items()},
        "sizes": {
            "answers": len(report.answers),
            "texts": int((report.answers["text"] != "").sum()),
            "whole": int(is_whole(report.answers).sum()),
            "stopped": int(report.answers["stopped_early"].sum()),
            "cut_off": int(report.answers["cut_off"].sum()),
        },
        "portraits": portraits(report.answers, tables),
        "differing": _differing(report.job_comparisons),
        "disagreements": report.disagreements.to_dict("records"),
        "jobs": job_rows(report),
        "cards": [model_card(answers[arm], model) for arm, model in models.items()],
        "methods": methods(report),
        "citation": citation(report),
        "provenance": {arm: provenance(rows) for arm, rows in answers.items()},
    }


def _image(folder: Path, name: str) -> str:
    svg = (folder / report_folder.FIGURE_FOLDER / f"{name}.svg").read_bytes()
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def _packed(path: Path) -> str:
    return b64encode(gzip.compress(path.read_bytes(), compresslevel=6, mtime=0)).decode()


def _differing(job_comparisons: pd.DataFrame) -> dict[tuple[str, str], list[text.Record]]:
    """For each pair of arms, the three jobs on which they differ most."""
    jobs = defaultdict(list)
    for row in differing(job_comparisons).groupby(PAIR).head(3).to_dict("records"):
        jobs[row["model_a"], row["model_b"]].append(row)
    return dict(jobs)
