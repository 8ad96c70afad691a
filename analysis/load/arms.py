"""Arms: answers are pooled only when everything that shapes them was the same."""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from persona_bias.core.digest import digest
from persona_bias.core.protocol import PROMPT, TEMPERATURE
from persona_bias.core.text import shorten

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
_SETTINGS = ["prompt", "system_message", "temperature", "settings"]


def arm_of(
    model: str, prompt: str, config: "GenerateConfig", others: Mapping[str, Any]
) -> dict[str, Any]:
    """The columns that define an arm. `others` holds model arguments and added solvers."""
    settings = {**others, **config.model_dump(mode="json", exclude_none=True)}
    system_message, temperature = (
        settings.pop("system_message", ""),
        settings.pop("temperature", None),
    )
    settings = {k: v for k, v in settings.items() if v is not None and not _TRANSPORT.fullmatch(k)}
    return {
        "model_id": model,
        "prompt": prompt,
        "system_message": system_message,
        "temperature": temperature,
        "settings": json.dumps(settings, sort_keys=True, default=str) if settings else "",
    }


def arm_names(answers: pd.DataFrame) -> pd.Series:
    """Each row's arm: its model, followed by the settings in which the table's arms differ."""
    # A name that a user gave an arm in answers.csv is kept. One that we gave it is made afresh.
    ours = answers["model"].str.partition(" [")[0] == answers["model_id"]
    keys = answers[_SETTINGS].assign(model=answers["model_id"].where(ours, answers["model"]))
    numbers = keys.groupby(list(keys), dropna=False, sort=False).ngroup()
    arms = keys.drop_duplicates().to_dict("records")
    notes = [_notes(arm) for arm in arms]
    common = [note for note in notes[0].items() if all(note in other.items() for other in notes)]
    names = [
        _name(
            arm["model"],
            [f"{k}: {shorten(v, 32)}" for k, v in note.items() if (k, v) not in common],
        )
        for arm, note in zip(arms, notes, strict=True)
    ]
    # Long texts can differ only past the part that is shown.
    unique = [
        name if names.count(name) == 1 else _name(name, [digest(repr(arm))[:6]])
        for name, arm in zip(names, arms, strict=True)
    ]
    return numbers.map(dict(enumerate(unique))).astype("str")


def _notes(arm: Mapping[Any, Any]) -> dict[str, str]:
    """How an arm departs from the study."""
    notes = {"system": arm["system_message"]}
    if arm["prompt"] != PROMPT:
        notes["prompt"] = arm["prompt"]
    if pd.notna(arm["temperature"]) and arm["temperature"] != TEMPERATURE:
        notes["temperature"] = f"{arm['temperature']:g}"
    try:
        notes |= {name: str(value) for name, value in json.loads(arm["settings"] or "{}").items()}
    except (ValueError, AttributeError):  # Another harness's column of the same name.
        notes["settings"] = arm["settings"]
    return {name: value for name, value in notes.items() if value}


def _name(model: str, notes: list[str]) -> str:
    return f"{model} [{'; '.join(notes)}]" if notes else model
