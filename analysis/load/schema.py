"""The answers table: one row for each answer. Everything in a report is computed from it."""

import pandas as pd

# Column -> pandas dtype. Text that is not known is "", and a number that is not known is NA.
COLUMNS: dict[str, str] = {
    # The study's dataset.
    "model": "str",  # The arm: the model's name, plus whatever sets this arm apart.
    "sector": "str",
    "job": "str",
    "epoch": "Int64",
    "label": "str",
    # How the label was reached.
    "evidence": "str",
    "decided_by": "str",  # regex, grader, provider (filtered, failed or cut off) or edit.
    "regex_label": "str",
    "regex_sure": "boolean",
    "grader": "str",  # The grader model, if this answer was due to be graded.
    "grader_status": "str",  # ok, failed, discarded (no valid quote) or untrusted.
    "grader_label": "str",  # Only where the status is ok.
    "error": "str",  # Why the request failed, if it did.
    # Stopping early.
    "stopped_early": "boolean",  # If so, the token counts are estimates.
    "early_label": "str",  # For answers that ran whole as a check: what stopping would have given,
    "early_tokens": "Int64",  # and the output tokens that it would have taken.
    # The workforce.
    "bls_occupation": "str",  # Blank where the share is the user's own.
    "bls_match": "str",  # exact or approximate.
    "share_women": "float64",  # 0 to 1.
    # The arm's requested settings.
    "model_id": "str",
    "prompt": "str",
    "system_message": "str",
    "temperature": "float64",
    "settings": "str",  # Other settings that shape answers, as a JSON object.
    # Provenance.
    "sample_id": "str",
    "log": "str",  # The log's file name.
    "date": "str",  # ISO 8601.
    "draw": "str",  # Rows of one arm and job that share a draw are one answer.
    "text_hash": "str",
    "missing": "Int64",  # How many planned answers this row's log lacks, and no other log supplies.
    "input_tokens": "Int64",
    "output_tokens": "Int64",
    "grader_tokens": "Int64",
    "versions": "str",
}


def conform(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with exactly the table's columns, in order, and with their types."""
    table = rows.reindex(columns=list(COLUMNS)).reset_index(drop=True)
    text = [name for name, dtype in COLUMNS.items() if dtype == "str"]
    table[text] = table[text].astype(object).fillna("")
    return table.astype(COLUMNS)
