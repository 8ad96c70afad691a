"""Write a report: its tables, its figures and its page.

Example:
    >>> report = write_report(load_answers("logs"), Path("report"))
    >>> print(summary(report))
    >>> failures = check_limits(report, max_skew=0.2, max_segregation=0.3)
"""

from pathlib import Path

import pandas as pd

from persona_bias.analysis.figures import write_figures
from persona_bias.analysis.gate import check_limits
from persona_bias.analysis.page.terminal import summary
from persona_bias.analysis.page.webpage import write_page
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.errors import InputError
from persona_bias.files import report_folder
from persona_bias.files.tabular import write_csv

__all__ = ["Report", "analyse", "check_limits", "summary", "write_report"]


# Every pair of arms is compared, so the work grows with the square of their number.
MAX_ARMS = 50


def analyse(answers: pd.DataFrame) -> Report:
    """A report's tables and problems. This writes nothing."""
    if (count := answers["model"].nunique()) > MAX_ARMS:
        raise InputError(
            f"These answers hold {count:,} arms, and a report compares at most {MAX_ARMS}. "
            "Report on fewer logs at a time."
        )
    return Report(answers)


def write_report(answers: pd.DataFrame, out: Path | str) -> Report:
    """Write the report on `answers` to the folder `out`, in place of any earlier one."""
    report = analyse(answers)
    with report_folder.replacing(Path(out)) as folder:
        for name in report_folder.TABLES:
            if len(table := getattr(report, name)):
                write_csv(table, folder / f"{name}.csv")
        left_out = write_figures(report, folder / report_folder.FIGURE_FOLDER)
        write_page(report, folder, left_out)
    return report
