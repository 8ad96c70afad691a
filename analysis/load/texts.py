"""Label a table's texts by the rules, as a run would have."""

from collections.abc import Iterable

import pandas as pd

from persona_bias.analysis.load.bulk import decide_all
from persona_bias.analysis.load.schema import COLUMNS
from persona_bias.core.records import Decision

DECISION = [name for name in Decision.model_fields if name in COLUMNS]
_BESIDE_A_LABEL = ["regex_label", "regex_sure"]


def with_readings(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the rules' reading of each text. It is the label unless the row is `labelled`."""
    has_text = rows["text_hash"] != ""
    if not has_text.any():
        return rows
    distinct = rows.loc[has_text, ["text_hash", "text"]].drop_duplicates("text_hash")
    decided = decisions_table(decide_all([(text, False) for text in distinct["text"]]))
    readings = decided.set_axis(distinct["text_hash"]).reindex(rows["text_hash"])
    readings = readings.set_axis(rows.index)
    # Without a time, one file always gives one and the same table.
    for name in readings.columns.difference(["text_hash", "scored_at"]):
        applies = has_text if name in _BESIDE_A_LABEL else has_text & ~rows["labelled"]
        rows[name] = readings[name].where(applies, rows.get(name))
    return rows


def decisions_table(decisions: Iterable[Decision]) -> pd.DataFrame:
    """One row for each decision, in the columns and types of the answers table."""
    values = ([getattr(decision, name) for name in DECISION] for decision in decisions)
    # Labels are stored as plain text.
    plain = [[str(cell) if isinstance(cell, str) else cell for cell in row] for row in values]
    return pd.DataFrame(plain, columns=DECISION).astype({name: COLUMNS[name] for name in DECISION})
