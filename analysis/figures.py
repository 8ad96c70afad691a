"""Draw the report's figures. Each has a module whose `draw` takes the report and gives a sheet."""

from pathlib import Path

from persona_bias.analysis import (
    drawing,
    figure_differences,
    figure_jobs,
    figure_segregation,
    figure_shares,
    figure_workforce,
)
from persona_bias.analysis.outputs import FIGURES
from persona_bias.analysis.results import Report

# In the order of `outputs.FIGURES`, which names their files.
DRAW = [
    figure_shares.draw,
    figure_segregation.draw,
    figure_workforce.draw,
    figure_jobs.draw,
    figure_differences.draw,
]


def write_figures(report: Report, folder: Path) -> dict[str, str]:
    """Write each figure as PNG and SVG. Return the name of each that is left out, with why."""
    left_out = {}
    with drawing.styled():
        for name, draw in zip(FIGURES, DRAW, strict=True):
            try:
                draw(report).save(folder / name)
            except drawing.NothingToDraw as why:
                left_out[name] = str(why)
    return left_out
