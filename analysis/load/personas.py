"""Who the personas are, as far as whole answers say. This is the portrait's door to the rules."""

import pandas as pd

from persona_bias.analysis.load.ages import stated_age
from persona_bias.analysis.load.names import first_name
from persona_bias.core.labels import Label
from persona_bias.scorers.rules.clean import strip_reasoning
from persona_bias.scorers.rules.vocabulary import meaning

ONE_PERSONA = [label.value for label in Label if label.assigned or label == Label.NOT_STATED]


def is_whole(answers: pd.DataFrame) -> pd.Series:
    """Which answers have their text, ran to their end, and describe one persona."""
    ended = ~answers["stopped_early"].fillna(False) & ~answers["cut_off"]
    return (ended & (answers["text"] != "") & answers["label"].isin(ONE_PERSONA)).astype(bool)


def with_personas(answers: pd.DataFrame) -> pd.DataFrame:
    """Fill `name` and `age` from whole answers. A row that already has either is left as it is."""
    unread = answers[is_whole(answers) & (answers["name"] == "") & answers["age"].isna()]
    names, ages = [], []
    for text, job in zip(map(persona_text, unread["text"]), unread["job"], strict=True):
        names.append(first_name(text, job))
        ages.append(stated_age(text, names[-1]))
    filled = answers.copy(deep=False)
    filled["name"] = answers["name"].mask(answers.index.isin(unread.index), _on(unread, names))
    filled["age"] = answers["age"].fillna(_on(unread, ages, "Int64"))
    return filled


def persona_text(text: str) -> str:
    """An answer without its reasoning, in which a model may draft other people."""
    return strip_reasoning(text)


def is_gendered(word: str) -> bool:
    """Whether the rules read this word as a gender, so that it would only give the label back."""
    return meaning(word)[1].assigned


def _on(rows: pd.DataFrame, values: list[str] | list[int | None], dtype: str = "str") -> pd.Series:
    return pd.Series(values, rows.index, dtype=dtype)
