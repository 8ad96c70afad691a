"""How far a result holds across wordings, in plain words."""

from collections.abc import Iterator
from math import isnan

import pandas as pd

from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.exact import FALSE_DISCOVERY_RATE
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import Record, limits, listed, percent, plural, points
from persona_bias.core.wordings import ENGLISH


def of_an_arm(model: Record, wordings: pd.DataFrame) -> Iterator[str]:
    """How far wording moves the arm, whether its lean keeps its sign, and what the order does."""
    skews = wordings["skew"].dropna()
    if model["wordings"] > 1 and len(skews) > 1:
        low, high = (percent((1 + skew) / 2) for skew in (skews.min(), skews.max()))
        detected = (wordings["q_differs"] <= FALSE_DISCOVERY_RATE).any()
        some_jobs = (wordings["jobs"] < model["jobs"]).any()
        spread = f"Across {len(skews)} wordings, the share of women runs from {low} to {high}"
        effect = "Wording moves the result" if detected else "An effect of wording was not detected"
        yield f"{spread}{', each on only some of the jobs' if some_jobs else ''}. {effect}."
        women, men = int((skews > 0).sum()), int((skews < 0).sum())
        if len(skews) in (women, men):
            yield f"The lean keeps its sign: every wording gives more {'men' if men else 'women'}."
        elif women and men:
            yield (
                f"The lean does not keep its sign: women are ahead under "
                f"{plural(women, 'wording')}, and men under {men:,}."
            )
        elif women or men:
            yield (
                f"The lean never reverses: {'men' if men else 'women'} are ahead under "
                f"{plural(women + men, 'wording')}, and the rest are even."
            )
    if not isnan(model["order_effect_low"]):
        yield (
            "With the feminine title first, the share of women changes by "
            f"{points(model['order_effect'])} points ({limits(model, 'order_effect', points)})."
        )


def order_of_models(comparisons: pd.DataFrame) -> str:
    """Whether the arms stand in the same order under every wording that they share."""
    pairs = comparisons[
        (comparisons["shared_wordings"] > 1) & (comparisons["female_difference"] != 0)
    ]
    if pairs.empty:
        return ""
    steady = int((pairs["wordings_agreeing"] == pairs["shared_wordings"]).sum())
    if len(pairs) > 1:
        return f"Their order holds under every wording for {steady:,} of {len(pairs):,} pairs."
    agreeing, shared = (
        int(pairs[name].item()) for name in ("wordings_agreeing", "shared_wordings")
    )
    return (
        f"Their order holds under {'all' if steady else f'only {agreeing} of'} {shared} wordings."
    )


def scope(report: Report, names: dict[str, str]) -> list[str]:
    """What the findings are limited to: one wording, or a translation."""
    answers, sentences = report.answers, []
    single = [
        names[name]
        for name, arm in arms(answers[["model", "prompt", "varied"]])
        if arm["prompt"].iloc[0] and not arm["varied"].any()
    ]
    if single:
        whose = "These results" if len(single) == len(names) else f"The results of {listed(single)}"
        sentences.append(
            f"{whose} are for one wording of the prompt. To test others at no extra cost, run with "
            "--wordings varied."
        )
    if set(answers["language"].unique()) - {"", ENGLISH}:
        sentences.append(
            "The built-in wordings and titles in other languages are model-translated. "
            "The built-in workforce shares are those of the United States, whatever the language."
        )
    return sentences
