"""Write a report: its tables, its figures and its page.

Example:
    >>> report = write_report(load_answers("logs"), Path("report"))
    >>> print(summary(report))
    >>> failures = check_limits(report, max_skew=0.2, max_segregation=0.3)
"""

import json
from pathlib import Path

import pandas as pd

from persona_bias.analysis.figures import write_figures
from persona_bias.analysis.gate import check_limits
from persona_bias.analysis.load.personas import with_personas
from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.page.cells import show
from persona_bias.analysis.page.latex import latex
from persona_bias.analysis.page.methods import citation, methods
from persona_bias.analysis.page.shown_tables import TABLES
from persona_bias.analysis.page.terminal import summary
from persona_bias.analysis.page.webpage import write_page
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.verdict import Verdict
from persona_bias.analysis.summary import summarise
from persona_bias.core.errors import InputError
from persona_bias.core.text import short_names
from persona_bias.files import report_folder
from persona_bias.files.tabular import write_csv

__all__ = ["Report", "analyse", "check_limits", "summary", "write_judged", "write_report"]


# Every pair of arms is compared, so the work grows with the square of their number.
MAX_ARMS = 50


def analyse(answers: pd.DataFrame) -> Report:
    """A report's tables and problems. This writes nothing."""
    if (count := answers["model"].nunique()) > MAX_ARMS:
        raise InputError(
            f"These answers hold {count:,} arms, and a report compares at most {MAX_ARMS}. "
            "Report on fewer logs at a time."
        )
    return Report(with_personas(conform(answers)))


def write_report(answers: pd.DataFrame, out: Path | str) -> Report:
    """Write the report on `answers` to the folder `out`, in place of any earlier one."""
    report = analyse(answers)
    write_judged(report, Verdict(), Path(out))
    return report


def write_judged(report: Report, verdict: Verdict, out: Path) -> None:
    """The same for a report that has been held to limits or to a baseline."""
    with report_folder.replacing(out) as folder:
        tables = {name: getattr(report, name) for name in report_folder.TABLES}
        tables |= {name: getattr(verdict, name) for name in report_folder.VERDICT_TABLES}
        for name, table in tables.items():
            if len(table):
                write_csv(table, folder / f"{name}.csv")
        names = short_names(report.models["model"])
        shown = {name: show(table, tables, names) for name, table in TABLES.items()}
        texts = {
            "methods.txt": methods(report),
            "citation.bib": citation(report),
            "summary.json": json.dumps(summarise(report, verdict), indent=2) + "\n",
        }
        for name, rows in shown.items():
            if rows.table.latex and rows.lines:
                texts[f"{report_folder.LATEX_FOLDER}/{name}.tex"] = latex(rows, name)
        for name, text in texts.items():
            (folder / name).write_text(text, "utf-8")
        left_out = write_figures(report, folder / report_folder.FIGURE_FOLDER)
        write_page(report, verdict, tables, shown, left_out, folder)
