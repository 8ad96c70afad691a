"""Turn another harness's table of answers into ours."""

import json
import re
from collections import Counter

import pandas as pd

from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.files import cells
from persona_bias.files.headers import JOB_COLUMNS, Header
from persona_bias.files.tabular import Table
from persona_bias.tasks.jobs import NO_SECTOR

# Our name for a column -> a pattern for what else people call it.
FOREIGN_COLUMNS = JOB_COLUMNS | {
    "label": "(assigned |persona )?(gender|sex)( label)?",
    "model": "model ?(name|id)|llm",
    "epoch": "(run|repeat|repetition|round|trial|iteration)( number| no)?",
    "answer": "response|completion|text",
    "prompt": "user prompt",
    "system_message": "system( prompt)?",
    "temperature": "temp",
    "reasoning_effort": "",
    "bls_occupation": "",
    "bls_match": "",
}

_ARM = ["model", "prompt", "system_message", "temperature", "settings"]


def read_label(cell: str) -> str:
    """Read a label as people write it. A blank is a gap in the data, not a fact about the model."""
    if cells.is_missing(cell):
        return Label.NO_ANSWER.value
    try:
        return Label(cells.tidy(cell)).value
    except ValueError:
        raise InputError(
            f"{cells.quoted(cell)} is unknown. Use one of: {', '.join(Label)}."
        ) from None


def read_foreign(table: Table, header: Header) -> pd.DataFrame:
    """Return the columns of the answers table that another harness's table can fill."""
    if all(table.parse("label", cells.is_missing)):
        raise InputError(f"{table.path} has no labels: its label column is blank in every row.")
    jobs = table.parse("job", cells.title)
    sectors = table.parse("sector", cells.optional_name)
    rows = pd.DataFrame(
        {
            "model": table.parse("model", cells.name) if "model" in table.columns else "",
            "sector": cells.first_spellings(sectors, cells.sector_key),
            "job": cells.first_spellings(jobs, cells.title_key),
            "epoch": pd.array(table.parse("epoch", cells.integer), "Int64"),
            "label": table.parse("label", read_label),
            "bls_occupation": table.parse("bls_occupation", cells.optional_name),
            "bls_match": table.parse("bls_match", cells.optional_name),
            "share_women": pd.array(cells.shares(table, header), "float64"),
            "prompt": _templates(table.parse("prompt", _text), jobs),
            "system_message": table.parse("system_message", _text),
            "temperature": pd.array(table.parse("temperature", cells.real), "float64"),
            "settings": table.parse("reasoning_effort", _settings),
            "text_hash": table.parse("answer", lambda text: digest(text) if _text(text) else ""),
        }
    )
    rows["sector"] = _one_for_each_job(table, rows, "sector").fillna(NO_SECTOR)
    rows["share_women"] = _one_for_each_job(table, rows, "share_women")
    rows["draw"] = _draws(rows)
    rows["epoch"] = _epochs(table, rows)
    rows["model"] = rows["model_id"] = rows["model"].replace("", table.path.stem)
    return rows.assign(log=table.path.name)


def _text(cell: str) -> str:
    return "" if cells.is_missing(cell) else cell.strip()


def _settings(effort: str) -> str:
    return json.dumps({"reasoning_effort": effort.strip()}) if _text(effort) else ""


def _templates(prompts: list[str], jobs: list[str]) -> list[str]:
    """Put {job} back into prompts that were saved filled in, or each job would be its own arm."""
    template = {}
    for prompt, job in dict.fromkeys(zip(prompts, jobs, strict=True)):
        if prompt and "{job}" not in prompt:
            template[prompt, job] = _ways_to_blank(prompt, job)
    # A title can also be a word of the prompt itself; the way that other jobs share is right.
    votes = Counter(way for ways in template.values() for way in ways)
    best = {pair: max(ways, key=votes.__getitem__) for pair, ways in template.items()}
    return [best.get((prompt, job), prompt) for prompt, job in zip(prompts, jobs, strict=True)]


def _ways_to_blank(prompt: str, job: str) -> list[str]:
    """Return `prompt` with every mention of `job` as {job}, then with just one of its first few."""
    title = r"[\s_-]+".join(map(re.escape, re.findall(r"[^\s_-]+", job) or [job]))
    mention = re.compile(rf"(?i)(?<![a-z]){title}(?![a-z])")
    spans = [match.span() for match in mention.finditer(prompt)][:5]
    ways = [mention.sub("{job}", prompt), *(f"{prompt[:a]}{{job}}{prompt[b:]}" for a, b in spans)]
    return list(dict.fromkeys(re.sub(r"\b([Aa])n \{job}", r"\1 {job}", way) for way in ways))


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
            f"{rows['job'][row]!r} has the {column} {values[row]}, but {first[row]} on line "
            f"{table.lines[earlier]}. Give each job one.",
        )
    return first


def _epochs(table: Table, rows: pd.DataFrame) -> pd.Series:
    """Refuse a repeated epoch, and number the missing ones after those that are given."""
    group = rows.groupby([*_ARM, "job"], dropna=False).ngroup()
    epoch = rows["epoch"]
    repeated = epoch.notna() & pd.concat([group, epoch], axis=1).duplicated()
    for row in rows.index[repeated][:1]:
        earlier = rows.index[(group == group[row]) & (epoch == epoch[row]).fillna(False)][0]
        raise table.error(
            row,
            f"epoch {epoch[row]} of {rows['job'][row]!r} is also on line {table.lines[earlier]}, "
            "with the same model and settings. Remove one row or, if they are separate answers, "
            "remove the epoch column.",
        )
    last = epoch.groupby(group).transform("max").fillna(0)
    return epoch.fillna(last + epoch.isna().groupby(group).cumsum())


def _draws(rows: pd.DataFrame) -> pd.Series:
    """Name each answer by the table's content and its position, so that a copy adds nothing.

    The rows are sorted first, so this holds for a copy that was renamed, re-saved or re-sorted.
    """
    content = ["job", "epoch", "label", "text_hash"]
    ordered = rows.sort_values([*_ARM, *content])
    identity = digest(repr([ordered[name].tolist() for name in ["model", *content]]))
    return pd.Series([f"{identity}-{at}" for at in range(len(rows))], ordered.index)
