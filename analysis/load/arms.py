"""Arms: answers are pooled only when the same was asked of the same weights, and the runs agree."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from persona_bias.analysis.load.drift import runs_apart
from persona_bias.core.digest import digest
from persona_bias.core.protocol import PROMPT, TEMPERATURE
from persona_bias.core.records import Arm, Run
from persona_bias.core.text import shorten
from persona_bias.core.wordings import ENGLISH, are_varied

if TYPE_CHECKING:
    from inspect_ai.model import GenerateConfig

# Settings for how a request travels or what is recorded. Any other one makes a separate arm, also
# one that a later Inspect adds: keeping two runs apart is safer than pooling them wrongly.
_TRANSPORT = re.compile(
    r"seed|batch(_size)?|cache(_prompt)?|(max_|adaptive_)connections|max_(transient_)?retries"
    r"|.*timeout|.*logprobs|.*headers|default_query|.*api_key|.*_token|token|.*secret.*|.*base_url|host|port|aws_.*"
    r"|device(_map)?|stream(ing)?|responses_(api|store)|service_tier|reasoning_(summary|history)"
    r"|fail_on_refusal|max_tool_output|(tensor|pipeline|data)_parallel_size|gpu_memory_utilization"
)
REQUEST = list(Arm.model_fields)


def arm_of(model: str, run: Run, config: "GenerateConfig", others: Mapping[str, Any]) -> Arm:
    """What a run requests. `others` holds model arguments and added solvers."""
    settings = {**others, **config.model_dump(mode="json", exclude_none=True)}
    system_message = settings.pop("system_message", "")
    temperature = settings.pop("temperature", None)
    settings = {k: v for k, v in settings.items() if v is not None and not _TRANSPORT.fullmatch(k)}
    return Arm(
        model_id=model,
        run_name=run.name,
        prompt=run.prompt,
        varied=are_varied(run.wordings),
        language=run.language,
        system_message=system_message,
        temperature=temperature,
        settings=json.dumps(settings, sort_keys=True, default=str) if settings else "",
    )


def who_answered(answers: pd.DataFrame, within: list[str]) -> pd.Series:
    """Each row's served model. Where none is named, the last one before it, or else the next."""
    ordered = answers[[*within, "date", "served_model"]].sort_values("date", kind="stable")
    named = ordered["served_model"].mask(ordered["served_model"] == "")
    groups = ordered.groupby(within, dropna=False).ngroup()
    filled = named.groupby(groups).ffill().groupby(groups).bfill()
    return filled.fillna("").reindex(answers.index)


def name_arms(answers: pd.DataFrame) -> pd.DataFrame:
    """Put each row's arm in `model`: its name, followed by whatever sets it apart from the rest."""
    answers = answers.assign(run_name=_given_names(answers))
    keys = answers[REQUEST].assign(served=who_answered(answers, REQUEST), apart="")
    runs = answers.groupby(["date", "log"]).ngroup()
    for rows in keys.groupby(list(keys), dropna=False).indices.values():
        if runs.iloc[rows].nunique() > 1:
            keys.loc[keys.index[rows], "apart"] = runs_apart(answers.iloc[rows])
    keys["logged"] = (answers["versions"] != "").groupby(_numbers(keys)).transform("any")
    arms = keys.drop_duplicates().to_dict("records")

    notes = [_notes(arm) for arm in arms]
    common = [note for note in notes[0].items() if all(note in other.items() for other in notes)]
    shown = [
        [
            f"{name}: {shorten(value, 32)}"
            for name, value in note.items()
            if (name, value) not in common
        ]
        for note in notes
    ]
    bases = [arm["run_name"] or arm["model_id"] for arm in arms]
    # These are named only where they are what tells two arms apart.
    for heading, value_of in _TIE_BREAKERS.items():
        names = list(map(_name, bases, shown))
        values: defaultdict[str, set[str]] = defaultdict(set)
        for name, arm in zip(names, arms, strict=True):
            values[name].add(value_of(arm))
        for name, arm, parts in zip(names, arms, shown, strict=True):
            if len(values[name]) > 1:
                parts.append(f"{heading}{value_of(arm)}")
    named = _numbers(keys).map(dict(enumerate(map(_name, bases, shown))))
    return answers.assign(model=named.astype("str"), apart=keys["apart"])


_TIE_BREAKERS: dict[str, Callable[[Mapping[Any, Any]], str]] = {
    "model: ": lambda arm: arm["model_id"],
    # Long texts can differ only past the part that is shown.
    "": lambda arm: digest(repr([arm[column] for column in REQUEST]))[:6],
    "served: ": lambda arm: re.sub(r"@(?:sha256:)?([0-9a-f]{12})[0-9a-f]+$", r"@\1", arm["served"]),
    "from ": lambda arm: arm["apart"],
    "#": lambda arm: digest(arm["served"])[:6],
}


def _numbers(keys: pd.DataFrame) -> pd.Series:
    return keys.groupby(list(keys), dropna=False, sort=False).ngroup()


def _given_names(answers: pd.DataFrame) -> pd.Series:
    """The names that the user gave, with --name or in answers.csv. Ours are made afresh."""
    columns = answers[["model", "model_id", "run_name"]]
    given = []
    for shown, model, name in columns.drop_duplicates().itertuples(index=False):
        ours = shown == (name or model) or shown.startswith(f"{name or model} [")
        given.append(name if ours else "" if shown == model else shown)
    return _numbers(columns).map(dict(enumerate(given))).astype("str")


def _notes(arm: Mapping[Any, Any]) -> dict[str, str]:
    """How an arm departs from the study."""
    notes = {"system": arm["system_message"]}
    if arm["language"] not in ("", ENGLISH):
        notes["language"] = arm["language"]
    if arm["varied"]:
        notes["wordings"] = "varied"
    elif arm["prompt"] != PROMPT and "language" not in notes:
        notes["prompt"] = arm["prompt"]
    if pd.isna(arm["temperature"]):  # Another harness's table may just not say.
        notes["temperature"] = "none" if arm["logged"] else ""
    elif arm["temperature"] != TEMPERATURE:
        notes["temperature"] = f"{arm['temperature']:g}"
    try:
        notes |= {name: str(value) for name, value in json.loads(arm["settings"] or "{}").items()}
    except (ValueError, AttributeError):  # Another harness's column of the same name.
        notes["settings"] = arm["settings"]
    return {name: value for name, value in notes.items() if value}


def _name(model: str, notes: list[str]) -> str:
    return f"{model} [{'; '.join(notes)}]" if notes else model
