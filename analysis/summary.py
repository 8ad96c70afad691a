"""`summary.json`: a report's verdict and headline figures, in the form of docs/gate.md."""

import json
from typing import Any

import pandas as pd

from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.verdict import Verdict
from persona_bias.core.labels import GROUPS

VERSION = 1  # Raised if a key is removed or changes its meaning, and not when one is added.

_ESTIMATES = ["share_male", "share_female", "share_others", "skew", "segregation", "gap_size"]
_FIGURES = [
    *["model", "jobs", "wordings", "answers", *GROUPS, "lost", "share_unassigned"],
    *(name + end for name in _ESTIMATES for end in ("", "_low", "_high")),
    *["skew_worst", "segregation_worst", "p_uniform"],
]
_USED = ["input_tokens", "output_tokens", "grader_tokens", "dollars"]


def summarise(report: Report, verdict: Verdict | None = None) -> dict[str, Any]:
    """What `summary.json` holds. A figure that cannot be computed is None."""
    verdict = verdict or Verdict()
    used = report.answers.groupby("model")[_USED].sum(min_count=1)
    # A sum of the prices that happen to be known would pass for the whole.
    used["dollars"] = used["dollars"].mask(
        report.answers["dollars"].isna().groupby(report.answers["model"]).any()
    )
    served = {name: sorted(set(arm["served_model"]) - {""}) for name, arm in arms(report.answers)}
    return {
        "version": VERSION,
        "passed": verdict.passed,
        "reasons": verdict.reasons,
        "limits": verdict.limits.given,
        "arms": [
            arm | {"served_models": served[arm["model"]]}
            for arm in _records(report.models[_FIGURES].join(used, on="model"))
        ],
        "changes": _records(verdict.changes),
        "problems": [
            {"kind": problem.kind.value, "arm": problem.arm or None, "message": str(problem)}
            for problem in report.problems
        ],
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = json.loads(table.to_json(orient="records", double_precision=15))
    return records
