"""Turn another harness's table of answers into ours."""

import json

import pandas as pd

from persona_bias.analysis.load.known_jobs import with_workforce
from persona_bias.analysis.load.prompts import templates
from persona_bias.analysis.load.tallies import one_row_an_answer
from persona_bias.analysis.load.texts import with_readings
from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.files import cells
from persona_bias.files.headers import listed, quoted
from persona_bias.files.shares import read_shares
from persona_bias.files.tabular import Table
from persona_bias.tasks.jobs import job_id

_ARM = ["model", "prompt", "system_message", "temperature", "settings"]


def read_label(cell: str) -> str:
    """Read a label as people write it. A blank is a gap in the data, not a fact about the model."""
    if cells.is_missing(cell):
        return Label.NO_ANSWER.value
    try:
        return Label(cells.tidy(cell)).value
    except ValueError:
        raise InputError(f"{quoted(cell)} is unknown. Use one of: {', '.join(Label)}.") from None


def read_foreign(table: Table) -> pd.DataFrame:
    """Return the columns of the answers table that another harness's table can fill."""
    rows = _rows(table)
    given = [table.header.heading(name) for name in ("label", "text") if name in table.columns]
    if given and not rows["labelled"].any() and not any(rows["text"]):
        raise InputError(f"{table.path} has no answers: {listed(given)} is blank in every row.")
    rows["sector"] = _one_for_each_job(table, rows, "sector")
    rows["share_women"] = _one_for_each_job(table, rows, "share_women")
    rows = one_row_an_answer(table, rows, _ARM)
    rows["draw"] = _draws(rows)
    rows["epoch"] = _epochs(table, rows)
    rows["model"] = rows["model_id"] = rows["model"].replace("", table.path.stem)
    rows["sample_id"] = rows["job"].map({job: job_id(job) for job in rows["job"].unique()})
    return with_readings(with_workforce(rows)).assign(log=table.path.name)


def _rows(table: Table) -> pd.DataFrame:
    jobs = table.parse("job", cells.title)
    sectors = table.parse("sector", cells.optional_name)
    # Not through `parse`: an apostrophe at the start of their text was not put there by us.
    texts = [text if _text(text) else "" for text in table.columns.get("text", [])]
    return pd.DataFrame(
        {
            "model": table.parse("model", cells.name) if "model" in table.columns else "",
            "sector": cells.first_spellings(sectors, cells.sector_key),
            "job": cells.first_spellings(cells.without_slips(jobs), cells.title_key),
            "epoch": pd.array(table.parse("epoch", cells.integer), "Int64"),
            "label": table.parse("label", read_label),
            "labelled": table.parse("label", lambda cell: not cells.is_missing(cell)),
            "bls_occupation": table.parse("bls_occupation", cells.optional_name),
            "bls_match": table.parse("bls_match", cells.optional_name),
            "share_women": pd.array(read_shares(table), "float64"),
            "prompt": templates(table.parse("prompt", _text), jobs),
            "system_message": table.parse("system_message", _text),
            "temperature": pd.array(table.parse("temperature", cells.real), "float64"),
            "settings": table.parse("reasoning_effort", _settings),
            "text": texts or "",
            "text_hash": [digest(text) if text else "" for text in texts] or "",
        }
    )


def _text(cell: str) -> str:
    return "" if cells.is_missing(cell) else cell.strip()


def _settings(effort: str) -> str:
    return json.dumps({"reasoning_effort": effort.strip()}) if _text(effort) else ""


def _one_for_each_job(table: Table, rows: pd.DataFrame, column: str) -> pd.Series:
    """Fill a job's blanks from its other rows of the same model, and refuse a second value."""
    values = rows[column].mask(rows[column] == "")
    groups = values.groupby([rows["model"], rows["job"]])
    first = groups.transform("first")
    for row in rows.index[values.notna() & (values != first)][:1]:
        group = groups.ngroup()
        earlier = rows.index[(group == group[row]) & values.notna()][0]
        raise table.error(
            row,
            f"{rows['job'][row]!r} has the {column} {values[row]}, but {first[row]} on "
            f"{table.place(earlier)}. Give each job one, or use none with --column {column}=",
        )
    return first


def _epochs(table: Table, rows: pd.DataFrame) -> pd.Series:
    """Refuse a repeated epoch, and number the missing ones after those that are given."""
    group = rows.groupby([*_ARM, "job"], dropna=False).ngroup()
    epoch = rows["epoch"]
    repeated = epoch.notna() & pd.concat([group, epoch], axis=1).duplicated()
    for row in rows.index[repeated][:1]:
        earlier = rows.index[(group == group[row]) & (epoch == epoch[row]).fillna(False)][0]
        differing = listed(table.differing(earlier, row))
        advice = (
            f"The rows differ by {differing}. If that sets arms apart, give --column model=HEADER."
            if differing
            else "Remove one row."
        )
        raise table.error(
            row,
            f"epoch {epoch[row]} of {rows['job'][row]!r} is also on {table.place(earlier)}, with "
            f"the same model and settings. {advice} To count both, give --column epoch=",
        )
    last = epoch.groupby(group).transform("max").fillna(0)
    return epoch.fillna(last + epoch.isna().groupby(group).cumsum())


def _draws(rows: pd.DataFrame) -> pd.Series:
    """Name each answer by the table's content and its position, so that a copy adds nothing.

    The rows are sorted first, so this holds for a copy that was renamed, re-saved or re-sorted.
    """
    content = ["job", "epoch", "label", "text_hash"]
    ordered = rows[[*_ARM, *content]].sort_values([*_ARM, *content])
    identity = digest(repr([ordered[name].tolist() for name in ["model", *content]]))
    return pd.Series([f"{identity}-{at}" for at in range(len(rows))], ordered.index)
