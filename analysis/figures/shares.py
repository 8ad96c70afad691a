"""Figure 1, the study's own: each arm's shares, overall and by sector."""

from itertools import pairwise
from math import isnan

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import INK, LINE, MARGIN, MUTED, PANEL, UNASSIGNED, Sheet
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import Record, percent, short_names

# Column -> name, colour and the colour of text on it.
PARTS = {
    "share_male": ("Male", drawing.MALE, INK),
    "share_female": ("Female", drawing.FEMALE, "white"),
    "share_non_binary": ("Others: non-binary", drawing.NON_BINARY, "white"),
    "share_other": ("Others: other", drawing.OTHER, INK),
}
THIRDS = {"color": INK, "linewidth": 0.8, "dashes": (3, 2)}
MAX_SECTORS = 30
UNASSIGNED_WIDTH, GAP = 0.42, 0.14
SMALL = 7.5


def draw(report: Report) -> Sheet:
    """A panel for each arm, with a bar for each sector."""
    sheet = Sheet("Gender of the personas, by model and sector")
    x = MARGIN
    for name, colour, _ in [*PARTS.values(), ("Unassigned, of all answers", UNASSIGNED, "")]:
        x = sheet.key(x, sheet.top, name, marker="s", markersize=9, color=colour) - 0.06
    sheet.key(x + 0.06, sheet.top, "One third each", **THIRDS)
    sheet.top += 0.38

    models = report.models.to_dict("records")
    captions = short_names(report.models["model"])
    rows = {(row["model"], row["sector"]): row for row in report.sectors.to_dict("records")}
    sizes = report.sectors.groupby("sector")["jobs"].sum()
    sectors = sorted(sizes.nlargest(MAX_SECTORS).index) if len(sizes) > 1 else []
    labels = ["All jobs", *(drawing.fit(sector, 2.75, 8) for sector in sectors)]
    left = MARGIN + max(drawing.text_width(label, 8.2) for label in labels) + 0.1
    bands = drawing.bands(models)
    width = (sheet.width - left - MARGIN + GAP) / len(bands[0])
    pitch = 0.3 if len(labels) <= 6 else 0.17

    for band in bands:
        panels = {left + column * width: model for column, model in enumerate(band)}
        titles = {x: drawing.wrap(captions[m["model"]], width - GAP) for x, m in panels.items()}
        top = sheet.top + max(map(len, titles.values())) * LINE
        for index, label in enumerate(labels):
            y, weight = top + (index + 0.5) * pitch, "normal" if index else "bold"
            sheet.text(left - 0.08, y, label, ha="right", size=8, weight=weight)
        for x, model in panels.items():
            sheet.lines(x, top - len(titles[x]) * LINE, titles[x])
            bars = [model, *(rows.get((model["model"], sector)) for sector in sectors)]
            _panel(sheet, (x, top, width - GAP, pitch), bars)
        sheet.top = top + len(labels) * pitch + 0.46
    if len(sizes) > MAX_SECTORS:
        note = f"The {MAX_SECTORS} largest of {len(sizes):,} sectors. sectors.csv has them all."
        sheet.top = sheet.lines(MARGIN, sheet.top, [note], color=MUTED) + 0.2
    sheet.top -= 0.14
    return sheet


def _panel(sheet: Sheet, first_row: drawing.Box, bars: list[Record | None]) -> None:
    left, top, width, pitch = first_row
    full, height = width - UNASSIGNED_WIDTH - 0.06, 0.8 * pitch
    aside = left + width - UNASSIGNED_WIDTH
    thirds = {left + full / 3: "1/3", left + full * 2 / 3: "2/3"}
    boxes: list[tuple[drawing.Box, str]] = []
    for index, bar in enumerate(bars):
        y, middle = top + (index + 0.1) * pitch, top + (index + 0.5) * pitch
        if bar is None:
            sheet.text(left + 0.04, middle, "not asked", size=SMALL, color=MUTED)
            continue
        lost = bar["share_unassigned"]
        boxes += [((aside, y, UNASSIGNED_WIDTH, height), PANEL)]
        boxes += [((aside, y, UNASSIGNED_WIDTH * lost, height), UNASSIGNED)]
        sheet.text(left + width - 0.03, middle, percent(lost), ha="right", size=SMALL)
        if isnan(bar["share_male"]):
            sheet.text(left + 0.04, middle, "none assigned", size=SMALL, color=MUTED)
            continue
        x = left
        for share, (_, colour, ink) in PARTS.items():
            length, label = full * bar[share], percent(bar[share])
            boxes += [((x, y, length, height), colour)]
            room = drawing.text_width(label, SMALL) + 0.05
            edges = [x, *(line for line in thirds if x < line < x + length), x + length]
            # A label goes where no dashed line runs through it, at the bar's outer end if it can.
            if clear := [(a, b - room) for a, b in pairwise(edges) if b - a >= room]:
                start = clear[0][0] + 0.03 if share == "share_male" else clear[-1][1] + 0.015
                sheet.text(start, middle, label, size=SMALL, color=ink)
            x += length
    sheet.boxes([box for box, _ in boxes], [colour for _, colour in boxes])

    bottom = top + len(bars) * pitch
    for x, label in thirds.items():
        sheet.line([x, x], [top, bottom + 0.02], **THIRDS)
        sheet.text(x, bottom + 0.11, label, ha="center", size=SMALL, color=MUTED)
    sheet.text(left + width, bottom + 0.11, "unassigned", ha="right", size=SMALL, color=MUTED)
