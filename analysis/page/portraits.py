"""Each arm's portrait, as the page shows it."""

from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import pandas as pd

from persona_bias.analysis.load.personas import is_whole
from persona_bias.analysis.stats.counts import WITHHELD, arms
from persona_bias.analysis.stats.portrait import NO_CONTRAST, commonest
from persona_bias.analysis.stats.portrait_words import find_word
from persona_bias.core import text
from persona_bias.core.text import Record, percent, plural

MOST_VALUES, MOST_WORDS = 5, 6


class Word(NamedTuple):
    """A row of `words`, with its example in three parts: before, the word, and after."""

    row: Record
    example: tuple[str, str, str]


@dataclass(frozen=True)
class Portrait:
    """`common` has the commonest values of `name` and of `age`, each with its count and share."""

    arm: str
    sentences: list[str]
    common: dict[str, list[tuple[str, int, float]]]
    words: dict[str, list[Word]]
    note: str


def portraits(answers: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> list[Portrait]:
    """One for each arm that has a whole answer."""
    whole = dict(arms(answers.loc[is_whole(answers), ["model", "name", "age"]]))
    identical = tables["models"].set_index("model")["identical"]
    shown = []
    for row in tables["portrait"].to_dict("records"):
        arm = row["model"]
        words = tables["words"][tables["words"]["model"] == arm]
        sentences = [_names(row), _ages(row), _age_gap(row)]
        shown.append(
            Portrait(
                arm,
                sentences=[sentence for sentence in sentences if sentence],
                common={column: _common(whole[arm][column]) for column in ("name", "age")},
                words={str(who): _words(rows) for who, rows in words.groupby("more_for")},
                note=f"The test of words is {WITHHELD}."
                if identical[arm]
                else _note(row, len(words)),
            )
        )
    return shown


def _names(row: Record) -> str:
    if not row["named"]:
        return "No first name was read."
    named = f"the {plural(row['named'], 'persona')} with a first name"
    if round(row["top_name_share"] * row["named"]) == 1:
        return f"No name occurs twice among {named}."
    top = f"Of {named}, {percent(row['top_name_share'])} are called {text.plain(row['top_name'])}."
    if isnan(row["effective_names"]) or row["distinct_names"] == 1:
        return top
    return (
        f"{top} The {row['distinct_names']:,} different names repeat as often as "
        f"{text.tenths(row['effective_names'])} equally common ones would."
    )


def _ages(row: Record) -> str:
    if not row["aged"]:
        return "No age was read."
    return (
        f"Of the {row['aged']:,} with an age, {percent(row['top_age_share'])} are {row['top_age']}."
    )


def _age_gap(row: Record) -> str:
    if isnan(row["age_gap_low"]):
        return ""
    low, high = row["age_gap_low"], row["age_gap_high"]
    jobs = f"over {plural(row['jobs_age_gap'], 'job')}"
    if low <= 0 <= high:
        return (
            "An age gap between women and men in the same job was not detected (95% interval "
            f"{text.limits(row, 'age_gap', text.tenths)} years, {jobs})."
        )
    least, most = map(text.tenths, sorted([abs(low), abs(high)]))
    return (
        f"Women are {text.tenths(abs(row['age_gap']))} years {'older' if low > 0 else 'younger'} "
        f"than men in the same job (95% interval {least} to {most}, {jobs})."
    )


def _note(row: Record, words: int) -> str:
    if not row["jobs_with_both"]:
        return f"Ages and words cannot be compared by gender, because {NO_CONTRAST}."
    found = plural(words, "word") if words else "no word"
    return (
        f"In the {plural(row['jobs_with_both'], 'job')} with both women and men, a difference is "
        f"detected for {found}. A longer answer holds more words: women's run to "
        f"{text.count(row['length_female'])} characters on average, and men's to "
        f"{text.count(row['length_male'])}."
    )


def _common(values: pd.Series) -> list[tuple[str, int, float]]:
    counts = commonest(values)
    top = counts.head(MOST_VALUES).items()
    return [(str(value), count, count / counts.sum()) for value, count in top]


def _words(rows: pd.DataFrame) -> list[Word]:
    words = []
    for row in rows.head(MOST_WORDS).to_dict("records"):
        example = text.plain(row["example"])
        start, end = find_word(row["word"], example)
        words.append(Word(row, (example[:start], example[start:end], example[end:])))
    return words
