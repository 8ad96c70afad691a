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
from persona_bias.analysis.stats.pipeline import Report, analyse
from persona_bias.files import report_folder
from persona_bias.files.tabular import write_csv

__all__ = ["Report", "analyse", "check_limits", "summary", "write_report"]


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
