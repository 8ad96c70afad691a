"""Draw the report's figures. Each has a module whose `draw` takes the report and gives a sheet."""

from pathlib import Path

from persona_bias.analysis.figures import differences, drawing, jobs, segregation, shares, workforce
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.files.report_folder import FIGURES

# In the order of `report_folder.FIGURES`, which names their files.
DRAW = [
    shares.draw,
    segregation.draw,
    workforce.draw,
    jobs.draw,
    differences.draw,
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
