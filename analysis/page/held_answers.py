"""The answers that the page holds: as many as fit, compressed, and some behind every count."""

import json
import zlib
from base64 import b64encode
from typing import NamedTuple

import pandas as pd

from persona_bias.analysis.load.copies import is_doubtful
from persona_bias.analysis.stats.counts import JOB
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import Record, plain, plain_lines

MAX_INFLATED = 25_000_000  # Characters. A phone must hold them all in memory.
MAX_ANSWERS = 50_000
WITHOUT_TEXT = 50  # Bytes that an answer takes, once compressed, with no text.
PENDING = 100_000  # Bytes that zlib may not have given out yet.
WORTH_A_LOOK = 5  # For each ordinary answer, this many unsure, unassigned or Others are held.
COLUMNS = [
    *[*JOB, "label", "epoch", "sample_id", "log", "decided_by", "evidence", "error"],
    *["stopped_early", "cut_off", "name", "age", "text"],
]


class Held(NamedTuple):
    """Lines of JSON, gzipped and in base 64, and how many of them have all that is on record."""

    data: str
    answers: int


def hold(report: Report, numbers: dict[str, dict[str, int]], room: int) -> Held:
    """Pack answers into `room` characters. `numbers` numbers the models, jobs and sectors."""
    sectors = report.jobs.set_index(JOB)["sector"]
    answers = report.answers[COLUMNS].assign(unsure=is_doubtful(report.answers))
    answers = _by_priority(answers.join(sectors, on=JOB)).head(MAX_ANSWERS)
    firsts = int((answers["turn"] == 0).sum())
    packer = zlib.compressobj(level=5, wbits=31)
    packed, inflated, complete = bytearray(), 0, 0
    for at, row in enumerate(answers.to_dict("records")):
        left = room * 3 // 4 - PENDING - len(packed)
        first = row.pop("turn") == 0
        # A count whose text does not fit still gets its deciding words, so room is kept for them.
        kept = WITHOUT_TEXT * max(firsts - at, 0)
        fits = len(row["text"]) <= left - kept and inflated <= MAX_INFLATED
        if left > 0 and (fits or first):
            whole = fits or not row["text"]
            line = _line(row if whole else row | {"text": "", "left_out": True}, numbers)
            packed += packer.compress(line)
            inflated, complete = inflated + len(line), complete + whole
    return Held(b64encode(packed + packer.flush()).decode(), complete)


def _by_priority(answers: pd.DataFrame) -> pd.DataFrame:
    """The first answer of each arm, job and label, then the second of each, and so on."""
    turn = answers.groupby([*JOB, "label", "unsure"]).cumcount()
    ordinary = answers["label"].isin(["female", "male"]) & ~answers["unsure"]
    answers = answers.assign(turn=turn.where(ordinary, turn / WORTH_A_LOOK))
    # Within a turn, every arm and job gets one answer before any gets another.
    spread = answers.assign(ordinary=ordinary).sort_values("ordinary", kind="stable")
    place = spread.groupby([*JOB, "turn"]).cumcount()
    return answers.assign(place=place).sort_values(["turn", "place", "job"]).drop(columns="place")


def _line(row: Record, numbers: dict[str, dict[str, int]]) -> bytes:
    shown = row | {name: plain(row[name]) for name in ("sample_id", "log", "evidence", "error")}
    shown |= {name: number[row[name]] for name, number in numbers.items()}
    shown |= {"name": plain(row["name"]), "text": plain_lines(row["text"])}
    return (
        json.dumps(shown, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        + b"\n"
    )
