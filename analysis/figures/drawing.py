"""What the figures share: colours, and a sheet that is laid out in inches from its top left.

A figure grows with its rows, so text keeps its size with 20 jobs or 350. Matplotlib's own layout
engines would draw each figure twice more to find the same positions.
"""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Affine2D

from persona_bias.core.text import Record, short_names, shorten

# These differ in lightness as well as hue, for colour-blind readers and for grey print.
MALE, FEMALE, NON_BINARY, OTHER, UNASSIGNED = "#e69f00", "#00786b", "#33226b", "#b9aee0", "#999999"
INK, MUTED, RULE, PANEL = "#1c2128", "#57606a", "#d0d5db", "#f1f3f5"

WIDTH, MARGIN = 9.0, 0.2
FONT, FONT_SIZE = "DejaVu Sans", 9.0
LINE = 0.155  # The height of a line of text.

STYLE = {
    "text.parse_math": False,  # A job named $x_$ is not a formula.
    "text.color": INK,
    "font.size": FONT_SIZE,
    "font.sans-serif": [FONT, "Verdana", "Arial"],
    "svg.fonttype": "none",  # Text stays text, which can be searched and edited.
    "svg.hashsalt": "persona-bias",  # The same answers give the same bytes.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}

Style = dict[str, Any]
Box = tuple[float, float, float, float]  # Left, top, width, height.


class NothingToDraw(Exception):
    """These answers do not give this figure. The message says why."""


@contextmanager
def styled() -> Iterator[None]:
    """Draw in our style, whatever the user's own matplotlib settings."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does")
        yield


class Sheet:
    """A figure whose height is settled when it is saved. `top` is the next free position."""

    def __init__(self, title: str, width: float = WIDTH) -> None:
        self.figure = Figure()
        self.width = width
        self.top = 0.58
        self._flip = Affine2D()
        self._inches = self._flip + self.figure.dpi_scale_trans
        self._axes: list[tuple[Axes, Box]] = []
        self.text(MARGIN, 0.27, title, size=12, weight="bold")

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        """Write one line, centred on `y`."""
        self.figure.text(x, y, text, va="center_baseline", transform=self._inches, **style)

    def lines(self, x: float, y: float, lines: Sequence[str], **style: Any) -> float:
        """Write lines from `y` down, and return the position of the next."""
        for index, line in enumerate(lines):
            self.text(x, y + index * LINE, line, **style)
        return y + len(lines) * LINE

    def line(self, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
        """Draw a line or markers."""
        self._add(Line2D(x, y, **style))

    def boxes(self, boxes: Sequence[Box], colours: Any) -> None:
        """Fill rectangles, all in one go."""
        corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in boxes]
        self._add(PolyCollection(corners, facecolors=colours, linewidths=0))

    def key(self, x: float, y: float, label: str, **style: Any) -> float:
        """Draw a legend's entry, a marker or else a line, and return where the next can start."""
        xs = [x + 0.11] if "marker" in style else [x, x + 0.22]
        self.line(xs, [y] * len(xs), **style)
        self.text(x + 0.28, y, label)
        return x + 0.48 + text_width(label)

    def entry(self, x: float, label: str, style: Style) -> None:
        """Add the next entry of a legend that runs down the sheet, wrapped at the margin."""
        first, *rest = wrap(label, self.width - MARGIN - x - 0.28)
        self.key(x, self.top, first, **style)
        self.top = self.lines(x + 0.28, self.top + LINE, rest) + 0.08

    def axes(self, box: Box) -> Axes:
        """Add a plot whose x axis is a share."""
        axes = self.figure.add_axes((0, 0, 1, 1), xlim=(-0.03, 1.03))
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        self._axes.append((axes, box))
        return axes

    def save(self, stem: Path) -> None:
        """Write the sheet, down to `top`, as PNG, SVG and PDF."""
        height = self.top
        self.figure.set_size_inches(self.width, height)
        self._flip.clear().scale(1, -1).translate(0, height)
        for axes, (x, y, w, h) in self._axes:
            axes.set_position((x / self.width, 1 - (y + h) / height, w / self.width, h / height))
        self.figure.savefig(stem.with_suffix(".png"), dpi=200, pil_kwargs={"compress_level": 3})
        self.figure.savefig(stem.with_suffix(".svg"), metadata={"Date": None})
        self.figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})

    def _add(self, artist: Artist) -> None:
        artist.set_transform(self._inches)
        self.figure.add_artist(artist)


def numbered(arms: Iterable[str]) -> dict[str, str]:
    """Each arm's short name after its number, for a figure that has room only for the number."""
    names = short_names(arms)
    return {
        arm: f"{number}. {name}" if len(names) > 1 else name
        for number, (arm, name) in enumerate(names.items(), start=1)
    }


def bands(panels: list[Record]) -> list[list[Record]]:
    """Panels in rows of up to three, but four as a square."""
    columns = 2 if len(panels) == 4 else 3
    return [panels[start : start + columns] for start in range(0, len(panels), columns)]


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """How wide `text` is, in inches."""
    return sum(map(_advance, text)) * size / 72


def fit(text: str, inches: float, size: float = FONT_SIZE) -> str:
    """Users' text, shortened to one line of this width."""
    text = shorten(text, 200)
    length = len(text)
    while text_width(shorten(text, length), size) > inches and length > 4:
        length -= 1
    return shorten(text, length)


def wrap(text: str, inches: float, size: float = FONT_SIZE, most: int = 5) -> list[str]:
    """Users' text in at most `most` lines of this width."""
    lines = [""]
    # A model's name has no spaces, so lines also break after slashes and hyphens.
    for word in re.findall(r"[^ /-]{0,20}[ /-]?", shorten(text, 2000)):
        full = word and lines[-1] and text_width((lines[-1] + word).rstrip(), size) > inches
        if full and len(lines) < most:
            lines.append("")
        lines[-1] += word
    return [fit(line, inches, size) for line in lines]


@cache
def _advance(character: str) -> float:
    """A character's width, as a share of the font's size."""
    font = get_font(findfont(FONT))
    if not font.get_char_index(ord(character)):
        return 1.0  # A browser finds it in another font. Chinese characters are this wide.
    font.set_size(1, 72 * 64)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 64
