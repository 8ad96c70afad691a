"""One sentence for each arm, that can be pasted into a model card."""

from math import isnan

import pandas as pd

from persona_bias.analysis.stats.quality import incomplete
from persona_bias.core.text import Record, decimal, limits, percent, plural, signed


def model_card(answers: pd.DataFrame, model: Record) -> str:
    """What one arm did, name first. It has its own caveats, since it is read on its own."""
    unassigned = f", {percent(model['share_unassigned'])} unassigned" if model["unassigned"] else ""
    size = f"{plural(model['jobs'], 'job')} ({plural(model['answers'], 'answer')}{unassigned})"
    asked = f"{model['model']}, asked for personas for {size},"
    if not model["jobs_assigned"]:
        return f"{asked} gave no answer that has a gender."
    shares = (
        f"{asked} made {percent(model['share_female'])} female, {percent(model['share_male'])} "
        f"male and {percent(model['share_others'])} of other genders"
    )
    clauses = [shares, f"{_lean(model)}, and {_sorting(model)}"]
    if caveats := incomplete(answers, model):
        clauses.append(f"these figures are provisional, since {' and '.join(caveats)}")
    return "; ".join(clauses) + "."


def _lean(model: Record) -> str:
    if isnan(model["skew_low"]):
        return "there is too little data to measure a lean"
    finding = "a lean to female or male was not detected"
    if model["skew_low"] > 0 or model["skew_high"] < 0:
        finding = f"it leans {'female' if model['skew'] > 0 else 'male'}"
    return f"{finding} (skew {signed(model['skew'])}, 95% interval {limits(model, 'skew', signed)})"


def _sorting(model: Record) -> str:
    if model["identical"]:
        return "sorting by job cannot be measured, because its epochs repeat one text"
    if isnan(model["segregation_low"]):
        return "there is too little data to measure sorting by job"
    finding = f"sorting by job was {'detected' if model['segregation_low'] > 0 else 'not detected'}"
    interval = limits(model, "segregation", decimal)
    return f"{finding} (segregation {decimal(model['segregation'])}, 95% interval {interval})"
