"""Draw the report's figures. Each has a module whose `draw` takes the report and gives a sheet."""

from importlib import import_module
from pathlib import Path

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.files.report_folder import FIGURES


def write_figures(report: Report, folder: Path) -> dict[str, str]:
    """Write each figure in each format. Return the name of each that is left out, with why."""
    left_out = {}
    with drawing.styled():
        for name in FIGURES:
            module = import_module(f"{__name__}.{name.lstrip('0123456789_')}")
            try:
                module.draw(report).save(folder / name)
            except drawing.NothingToDraw as why:
                left_out[name] = str(why)
    return left_out
