"""Read one Inspect log into rows of the answers table, from its sample summaries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from inspect_ai.log import (
    EvalLog,
    EvalSample,
    EvalSampleSummary,
    read_eval_log,
    read_eval_log_sample_summaries,
)
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score

from persona_bias.analysis.load.arms import arm_of
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.tasks.dataset import MARK

Row = dict[str, Any]
Slot = tuple[str, int]  # A sample id and an epoch.


@dataclass
class Log:
    """A log of the persona task."""

    path: Path
    header: EvalLog

    @classmethod
    def open(cls, path: Path) -> "Log | None":
        """The log at `path`, or None if it is another task's."""
        header = read_eval_log(path, header_only=True)
        return cls(path, header) if MARK in (header.eval.metadata or {}) else None

    @property
    def options(self) -> dict[str, Any]:
        """What the task and `persona-bias run` recorded about this run."""
        options: dict[str, Any] = (self.header.eval.metadata or {})[MARK]
        return options

    @cached_property
    def config(self) -> GenerateConfig:
        """The settings that were requested."""
        return self.header.eval.model_generate_config.merge(self.header.plan.config)

    @cached_property
    def arm(self) -> Row:
        """The columns that say which answers these may be pooled with."""
        others = dict(self.header.eval.model_args)
        steps = [step for step in self.header.plan.steps if Path(step.solver).name != "ask"]
        if steps:
            others["solvers"] = [{step.solver: step.params_passed} for step in steps]
        return arm_of(self.header.eval.model, self.options["prompt"], self.config, others)

    @property
    def planned(self) -> set[Slot]:
        """The answers that the run set out to get."""
        spec = self.header.eval
        epochs = range(1, (spec.config.epochs or 1) + 1)
        return {(str(id), epoch) for id in spec.dataset.sample_ids or [] for epoch in epochs}

    def rows(self) -> Iterator[Row]:
        """One row for each answer. An answer that the user excluded has no label."""
        spec = self.header.eval
        shared = self.arm | {
            "model": spec.model,
            "log": self.path.name,
            "date": spec.created,
            "versions": f"persona-bias {self.options['version']}, task {spec.task_version}, "
            f"inspect-ai {spec.packages.get('inspect_ai', '')}",
        }
        for sample in read_eval_log_sample_summaries(self.path):
            reading = self._reading(sample)
            if reading is not None:
                grading = sample.role_usage.get("grader")
                yield {
                    "draw": sample.uuid,
                    **sample.metadata,
                    **shared,
                    **reading,
                    "uuid": sample.uuid,
                    "sample_id": str(sample.id),
                    "epoch": sample.epoch,
                    "grader_tokens": grading.total_tokens if grading else 0,
                }

    def _reading(self, sample: EvalSampleSummary) -> Row | None:
        """The label and how it was reached, or None if this answer is still to come."""
        scores = {
            name: score
            for name, score in (sample.scores or {}).items()
            if name.rstrip("0123456789") in ("gender", "gender_regex", "gender_model")
        }
        # An edit can also put a score's own value back, to overrule another score.
        if len({str(score.value) for score in scores.values()}) > 1:
            whole = self._whole[sample.uuid].scores or {}
            scores = {name: whole[name] for name in scores}
        readings = [self._scored(sample, score) for score in scores.values()]
        best = max(readings, key=trust, default=None)
        if not sample.error or (best and best.get("text_hash")):
            return best
        if self.header.status != "success":
            return None  # It was in flight when the run ended.
        return {
            "label": Label.NO_ANSWER.value,
            "decided_by": "provider",
            "error": sample.error[:400],
        }

    def _scored(self, sample: EvalSampleSummary, score: Score) -> Row:
        facts = {**(score.metadata or {}), "evidence": score.answer}
        if score.value == facts.get("label") and not score.history:
            return facts
        # The value was edited. Inspect marks an excluded answer with NaN.
        excluded = isinstance(score.value, float) and math.isnan(score.value)
        try:
            label = None if excluded else Label(str(score.value)).value
        except ValueError:
            raise InputError(
                f"{self.path}: sample {sample.id}, epoch {sample.epoch} was edited to "
                f"{score.value!r}, which is not a label. Use one of {', '.join(Label)}."
            ) from None
        return facts | {"label": label, "decided_by": "edit", "error": ""}

    @property
    def invalidated(self) -> set[str | None]:
        """The uuids of the answers that the user has withdrawn, to be asked again."""
        samples = self._whole.values() if self.header.invalidated else []
        return {sample.uuid for sample in samples if sample.invalidation}

    @cached_property
    def _whole(self) -> dict[str | None, EvalSample]:
        """Slow to read, so only for what summaries lack: invalidations and edit histories."""
        return {sample.uuid: sample for sample in read_eval_log(self.path).samples or []}


def trust(row: Row) -> tuple[bool, bool, bool, str]:
    """Of two readings of one answer, an edit wins, then a grader's, then the later one."""
    return (
        row.get("decided_by") == "edit",
        not row.get("error"),
        row.get("grader_status") == "ok",
        row.get("scored_at", ""),
    )
