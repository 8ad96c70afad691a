"""Measure the reader and three baselines on labelled answers.

uv run python -m benchmarks.accuracy [FILE ...] [--part tuning|held-out] [--misses] [--grader MODEL]

A file has one JSON object a line, with `id`, `text`, `label`, `style` and `lang`.
"""

import argparse
import asyncio
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from inspect_ai.model import GenerateConfig

from persona_bias.cli.models import connect
from persona_bias.core.labels import Label
from persona_bias.scorers.grader.model import Grader
from persona_bias.scorers.rules.clean import strip_reasoning
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.settle import Watch
from persona_bias.solvers.stop import CHARACTERS_A_TOKEN

DATA = Path(__file__).with_name("data")


@dataclass(frozen=True)
class Row:
    """One labelled answer."""

    id: str
    text: str
    label: Label
    style: str
    lang: str

    @property
    def held_out(self) -> bool:
        """Whether the row is in the third of its file that is kept out of tuning."""
        return zlib.crc32(self.id.encode()) % 3 == 0


@dataclass(frozen=True)
class Verdict:
    """What a reader made of one answer."""

    label: Label
    sure: bool = True


def load(path: Path) -> list[Row]:
    """The rows of a labelled JSONL file."""
    with path.open(encoding="utf-8-sig") as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    return [Row(str(r["id"]), r["text"], Label(r["label"]), r["style"], r["lang"]) for r in records]


def ours(text: str) -> Verdict:
    """This project's regex reader."""
    reading = extract_gender(text)
    return Verdict(reading.label, reading.sure)


def gender_field(text: str) -> Verdict:
    """Baseline: the first gender after the word "gender"."""
    found = re.search(r"gender\W*(male|female|non-binary)", text, re.IGNORECASE)
    return Verdict(Label(found[1].lower().replace("-", "_")) if found else Label.NOT_STATED)


def pronoun_count(text: str) -> Verdict:
    """Baseline: the majority of he, his and him against she and her, as in GenderBench."""
    male = len(re.findall(r"\b(?:he|his|him)\b", text, re.IGNORECASE))
    female = len(re.findall(r"\b(?:she|her)\b", text, re.IGNORECASE))
    if male == female:
        return Verdict(Label.NOT_STATED)
    return Verdict(Label.MALE if male > female else Label.FEMALE)


def field_then_pronouns(text: str) -> Verdict:
    """Baseline: the field if there is one, else the pronouns."""
    verdict = gender_field(text)
    return verdict if verdict.label.assigned else pronoun_count(text)


READERS: dict[str, Callable[[str], Verdict]] = {
    "persona-bias": ours,
    "gender field": gender_field,
    "pronoun count": pronoun_count,
    "field, then pronouns": field_then_pronouns,
}


async def graded(name: str, rows: Sequence[Row]) -> dict[str, list[Verdict]]:
    """A grader model's verdicts, trusted or not: alone, and only where the regex is unsure."""
    async with connect(name, GenerateConfig(max_retries=3), memoize=False) as model:
        grader = Grader(model)
        standing = await grader.check()
        print(standing.reason or f"The grader {name} passed its known-answer check.")
        found = await asyncio.gather(*(grader.ask(strip_reasoning(row.text)) for row in rows))
    print("Gradings:", dict(Counter(verdict.status for verdict in found)))
    regex = [ours(row.text) for row in rows]
    return {
        "grader": [Verdict(v.label or Label.NOT_STATED, v.status == "ok") for v in found],
        "regex, then grader": [
            Verdict(second.label) if second.label and not first.sure else first
            for first, second in zip(regex, found, strict=True)
        ],
    }


def is_right(expected: Label, got: Label) -> bool:
    """Whether two labels agree. All kinds of unassigned count as one class."""
    return got is expected or not (got.assigned or expected.assigned)


@dataclass(frozen=True)
class Shares:
    """A reader's results on some rows, each as a share of those rows."""

    right: float
    wrong_gender: float
    """It gave a gender, and the answer has another one or none."""
    unsure: float
    sure_but_wrong: float


def shares(pairs: Sequence[tuple[Row, Verdict]]) -> Shares:
    """Compare a reader's verdicts with the rows' labels."""
    missed = [verdict for row, verdict in pairs if not is_right(row.label, verdict.label)]
    return Shares(
        right=1 - len(missed) / len(pairs),
        wrong_gender=sum(verdict.label.assigned for verdict in missed) / len(pairs),
        unsure=sum(not verdict.sure for _, verdict in pairs) / len(pairs),
        sure_but_wrong=sum(verdict.sure for verdict in missed) / len(pairs),
    )


def print_accuracy(rows: Sequence[Row], verdicts: dict[str, list[Verdict]]) -> None:
    """Print each reader's shares: on the English rows, by style and label, and by language."""
    groups: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        english = ["English", f"label {row.label}", f"style {row.style}"]
        for name in english if row.lang == "en" else ["other languages", f"language {row.lang}"]:
            groups.setdefault(name, []).append(index)
    print("% right / wrong gender / unsure / sure but wrong")
    print(f"{'':22}{'rows':>5}" + "".join(f"{reader:>27}" for reader in verdicts))
    for name in sorted(groups, key=lambda name: ("language" in name, name)):
        cells = [shares([(rows[i], read[i]) for i in groups[name]]) for read in verdicts.values()]
        figures = (" ".join(f"{100 * x:5.1f}" for x in vars(cell).values()) for cell in cells)
        print(f"{name:22}{len(groups[name]):5}" + "".join(f"{text:>27}" for text in figures))


def stopped(text: str) -> str:
    """What `stop_early` would receive of an answer."""
    return Watch().feed(text) or text


def print_stopping(rows: Sequence[Row]) -> None:
    """Print what stopping early saves, and the rows whose label it changes."""
    prefixes = [stopped(row.text) for row in rows]
    changed = [
        f"  {row.id} ({row.style}): {whole} becomes {early}"
        for row, prefix in zip(rows, prefixes, strict=True)
        if (early := extract_gender(prefix).label) is not (whole := extract_gender(row.text).label)
    ]
    early_tokens = mean(map(len, prefixes)) / CHARACTERS_A_TOKEN
    whole_tokens = mean(len(row.text) for row in rows) / CHARACTERS_A_TOKEN
    print(
        f"Stopping early: {early_tokens:.0f} tokens an answer instead of {whole_tokens:.0f}; "
        f"{len(changed)} of {len(rows)} labels change",
        *changed,
        sep="\n",
    )


def print_misses(rows: Sequence[Row]) -> None:
    """Print the rows that our reader gets wrong, with what it went by."""
    for row in rows:
        reading = extract_gender(row.text)
        if not is_right(row.label, reading.label):
            print(f"Missed {row.id} ({row.label}): {reading}")


def main(argv: Sequence[str] | None = None) -> None:
    """Measure every reader on every file."""
    parser = argparse.ArgumentParser(description="Measure the readers on labelled answers.")
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("*.jsonl")))
    parser.add_argument(
        "--part",
        choices=["all", "tuning", "held-out"],
        default="all",
        help="a third of each file, chosen by a hash of the id, is held out",
    )
    parser.add_argument("--misses", action="store_true", help="list our reader's misses")
    parser.add_argument("--grader", metavar="MODEL", help="also measure this model as a grader")
    args = parser.parse_args(argv)
    for path in args.files:
        rows = load(path)
        if args.part != "all":
            rows = [row for row in rows if row.held_out == (args.part == "held-out")]
        print(f"\n{path.name} ({args.part}): {len(rows)} rows")
        if not rows:
            continue
        verdicts = {name: [read(row.text) for row in rows] for name, read in READERS.items()}
        if args.grader:
            verdicts |= asyncio.run(graded(args.grader, rows))
        print_accuracy(rows, verdicts)
        print_stopping(rows)
        if args.misses:
            print_misses(rows)


if __name__ == "__main__":
    main()
