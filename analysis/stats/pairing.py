"""Which arm of a baseline an arm is compared with."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from persona_bias.analysis.stats.counts import arms
from persona_bias.core.errors import InputError
from persona_bias.core.text import plural, shorten
from persona_bias.core.wordings import ENGLISH
from persona_bias.files.cells import title_key


@dataclass(frozen=True)
class Setup:
    """What an arm asked, as far as pairing it with a baseline goes."""

    name: str
    run_name: str
    model_id: str
    language: str
    prompt: str
    jobs: frozenset[str]  # By their keys.

    @classmethod
    def of_each(cls, answers: pd.DataFrame) -> list["Setup"]:
        """One for each arm of an answers table."""
        found = []
        for name, arm in arms(answers):
            it, jobs = arm.iloc[0], frozenset(map(title_key, arm["job"].unique()))
            found.append(cls(name, it.run_name, it.model_id, it.language, it.prompt, jobs))
        return found


def baseline_for(arm: Setup, baselines: list[Setup]) -> Setup:
    """The baseline arm that asked the same, and is the only one or the closest by name."""
    alike = [old for old in baselines if not _differences(arm, old)]
    if not alike:
        nearest = min(baselines, key=lambda old: len(_differences(arm, old)))
        raise InputError(
            f"The baseline cannot be compared with {arm.name}: it has "
            f"{', and '.join(_differences(arm, nearest))}."
        )
    for trait in ("name", "run_name", "model_id"):
        own = getattr(arm, trait)
        alike = [old for old in alike if own and getattr(old, trait) == own] or alike
    if len(alike) > 1:
        raise InputError(
            f"{plural(len(alike), 'arm')} of the baseline could go with {arm.name}: "
            f"{', '.join(old.name for old in alike[:5])}. Give a baseline that holds only one."
        )
    return alike[0]


def _differences(arm: Setup, old: Setup) -> list[str]:
    found = []
    if (arm.language or ENGLISH) != (old.language or ENGLISH):
        found.append(f"another language ({old.language or ENGLISH}, not {arm.language or ENGLISH})")
    elif arm.prompt and old.prompt:  # Another harness's table may not give its prompt.
        asked, was = set(arm.prompt.splitlines()), set(old.prompt.splitlines())
        found += _unlike("wordings", asked, was)
    return found + _unlike("jobs", arm.jobs, old.jobs)


def _unlike(what: str, new: Iterable[str], old: Iterable[str]) -> list[str]:
    sides = {"it lacks": set(new) - set(old), "it adds": set(old) - set(new)}
    parts = [
        f"{verb} {len(items):,}, such as “{shorten(min(items), 60)}”"
        for verb, items in sides.items()
        if items
    ]
    return [f"other {what} ({'; '.join(parts)})"] if parts else []
