"""Where an arm's answers came from, in words."""

import pandas as pd

from persona_bias.core.text import count, dollars, plural

UNKNOWN = "not recorded"


def provenance(arm: pd.DataFrame) -> dict[str, list[str]]:
    """Each heading with its lines. Answers from another harness may record very little."""
    prompts = distinct(arm["prompt"])
    facts = {
        "Model": distinct(arm["model_id"]),
        "Answered by": distinct(arm["served_model"]),
        "Date": _span([date[:10] for date in distinct(arm["date"])]),
        "Prompt": prompts,
        "System message": distinct(arm["system_message"]) or (["none sent"] if prompts else []),
        "Requested settings": [
            *(f"temperature {value:g}" for value in sorted(arm["temperature"].dropna().unique())),
            *(settings for settings in distinct(arm["settings"]) if settings != "{}"),
        ],
        "Settings sent": distinct(arm["sent"]),
        "Settings dropped": distinct(arm["dropped"]) or (["none"] if arm["sent"].any() else []),
        "The back end adds": distinct(arm["backend_adds"]),
        "Size": [_size(arm), *_mishaps(arm)],
        "Labels decided by": [
            f"{reader}: {answers:,}"
            for reader, answers in arm.groupby("decided_by").size().items()
            if reader
        ],
        "Grader": distinct(arm["grader"]) or (["not asked"] if arm["decided_by"].any() else []),
        "Tokens": _tokens(arm),
        "Versions": distinct(arm["versions"]),
        "Logs": distinct(arm["log"]),
    }
    return {heading: "\n".join(lines).splitlines() or [UNKNOWN] for heading, lines in facts.items()}


def distinct(column: pd.Series) -> list[str]:
    """The values that are recorded, each once."""
    return sorted(filter(None, column.unique()))


def _span(values: list[str]) -> list[str]:
    return [" to ".join(dict.fromkeys([values[0], values[-1]]))] if values else []


def _size(arm: pd.DataFrame) -> str:
    epochs = arm.groupby("job").size()
    [span] = _span([count(epochs.min()), count(epochs.max())])
    noun = "epoch" if epochs.max() == 1 else "epochs"
    return f"{plural(len(epochs), 'job')} × {span} {noun}: {plural(len(arm), 'answer')}"


def _mishaps(arm: pd.DataFrame) -> list[str]:
    lines = []
    if cut := arm["cut_off"].sum():
        lines.append(f"{plural(cut, 'answer')} reached the token cap.")
    if redrawn := arm["redrawn"].sum():
        in_transport = redrawn - arm["lost"].sum()
        lines.append(
            f"{plural(redrawn, 'request')} had to be drawn again, {in_transport:,} for a cause "
            "that cannot depend on the persona."
        )
    return lines


def _tokens(arm: pd.DataFrame) -> list[str]:
    kinds = [kind for kind in ("input", "output", "grader") if arm[f"{kind}_tokens"].count()]
    if not kinds:
        return []
    lines = [", ".join(f"{arm[f'{kind}_tokens'].sum():,} {kind}" for kind in kinds)]
    if arm["dollars"].notna().all() and (cost := arm["dollars"].sum()):
        lines.append(f"About {dollars(cost)}, at the prices that the run knew.")
    if stopped := arm["stopped_early"].sum():
        lines.append(f"These include estimates for {plural(stopped, 'answer')} stopped early.")
    return lines
