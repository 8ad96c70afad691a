"""The words that a model uses more for women or for men in the same job."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from persona_bias.analysis.load.names import names_in
from persona_bias.analysis.load.personas import is_gendered, is_whole, persona_text, with_personas
from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.stats.counts import arms, identical_arms
from persona_bias.analysis.stats.exact import FALSE_DISCOVERY_RATE
from persona_bias.analysis.stats.portrait import GENDERS
from persona_bias.analysis.stats.portrait_contrast import contrast

MIN_ANSWERS = 20
CONTEXT = 60  # Characters on each side of a word, in its example.
COLUMNS = [
    *["model", "word", "odds_ratio", "q", "p", "more_for"],
    *["share_of_women", "share_of_men", "answers", "example_job", "example"],
]

_HAN = r"\u4e00-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
# Chinese has no spaces, so each pair of characters stands for a word.
_WORD = re.compile(rf"({_LETTER}{{2,40}})|(?=([{_HAN}]{{2}}))")


def word_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `words.csv`: each arm's detected words, the largest difference first."""
    answers = with_personas(conform(answers))
    separate = ~answers["model"].isin(identical_arms(answers))
    whole = answers.loc[is_whole(answers) & separate, ["model", "job", "label", "name", "text"]]
    tables = [_detected(arm).assign(model=name) for name, arm in arms(whole)]
    tables = [table[COLUMNS] for table in tables if len(table)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def find_word(word: str, text: str) -> tuple[int, int]:
    """Where `word` first starts and ends in `text`, or (0, 0)."""
    for found in _WORD.finditer(text):
        if (found[1] or found[2]).lower() == word:
            return found.span(found.lastindex or 0)
    return 0, 0


def _word_matrix(arm: pd.DataFrame, names: set[str]) -> tuple[sparse.csr_array, list[str]]:
    """Which answers hold which of the words that are common enough to test."""
    # Texts are only split at spaces. Finding the words in each distinct piece is much quicker.
    has_piece, pieces = _matrix(persona_text(text).split() for text in arm["text"])
    has_word, words = _matrix(_words(piece, names) for piece in pieces)
    holds = has_piece @ has_word
    del has_piece  # It is as large again.
    common = np.flatnonzero(holds.sum(axis=0) >= MIN_ANSWERS)
    kept = sorted((at for at in common if not is_gendered(words[at])), key=words.__getitem__)
    return holds[:, np.array(kept, dtype=int)], [words[at] for at in kept]


def _detected(arm: pd.DataFrame) -> pd.DataFrame:
    binary = arm[arm["label"].isin(GENDERS)]
    mixed = binary[binary.groupby("job")["label"].transform("nunique") == len(GENDERS)]
    if len(mixed) < MIN_ANSWERS:
        return pd.DataFrame()
    holds, words = _word_matrix(mixed, names_in(arm["name"], arm["text"]))
    female = (mixed["label"] == "female").to_numpy()
    table = contrast(holds, pd.factorize(mixed["job"], sort=True)[0], female).assign(word=words)
    table = table[table["q"] <= FALSE_DISCOVERY_RATE]
    lead = table["share_of_women"] - table["share_of_men"]
    table = table.assign(more_for=np.where(lead > 0, "women", "men"))

    by_word = holds[:, table.index.to_numpy()].tocsc()
    examples = []
    for at, (word, more_for) in enumerate(zip(table["word"], table["more_for"], strict=True)):
        holders = by_word.indices[by_word.indptr[at] : by_word.indptr[at + 1]]
        holders = np.sort(holders[female[holders] == (more_for == "women")])
        # Any one will do, but not always the first job's.
        chosen = mixed.iloc[holders[crc32(word.encode()) % len(holders)]]
        examples.append((chosen["job"], _in_context(word, persona_text(chosen["text"]))))
    table = table.join(pd.DataFrame(examples, table.index, ["example_job", "example"]))
    return table.loc[lead.abs().sort_values(ascending=False, kind="stable").index]


def _words(piece: str, names: set[str]) -> list[str]:
    # Names are matched with their capital, so that Grace is left out and grace is not.
    found = (spelled or pair for spelled, pair in _WORD.findall(piece))
    return [word.lower() for word in found if word[0] + word[1:].lower() not in names]


def _matrix(rows: Iterable[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Which rows hold which items, and the items in the order of the columns."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), array("i", [0])
    for items in rows:
        columns.extend(set(map(numbers.__getitem__, items)))
        ends.append(len(columns))
    held = np.ones(len(columns), dtype=bool)
    matrix = sparse.csr_array((held, columns, ends), shape=(len(ends) - 1, len(numbers)))
    return matrix, list(numbers)


def _in_context(word: str, text: str) -> str:
    text = " ".join(re.sub(r"[*#|]+", "", text).split())
    start, end = find_word(word, text)
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + before.split(" ", 1)[-1]
    if end + CONTEXT < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before + text[start:end] + after
