"""One Inspect log as rows of the answers table.

Sample summaries load many times faster than samples, and hold our records. A whole sample is read
only for what they lack: its text, a person's edits, or a reply that was never scored.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from inspect_ai.log import (
    EvalLog,
    EvalSampleSummary,
    read_eval_log,
    read_eval_log_sample_summaries,
)
from inspect_ai.model import GenerateConfig, ModelOutput
from inspect_ai.scorer import Score

from persona_bias.analysis.load.arms import arm_of
from persona_bias.core.errors import InputError
from persona_bias.core.inspect_internals import raw_samples
from persona_bias.core.labels import Label
from persona_bias.core.providers import reply_of
from persona_bias.core.records import MARK, Arm, Asking, Decision, Occupation, Origin, Reply, Run
from persona_bias.scorers.decide import decide
from persona_bias.scorers.score import decision_in

Slot = tuple[str, int]  # A sample id and an epoch.
Json = dict[str, Any]
OUR_SOLVERS = ("ask", "rotate")


@dataclass(frozen=True)
class Copy:
    """One score of one sample. An answer has a copy for each of its scores, in each of its logs."""

    occupation: Occupation
    asking: Asking
    decision: Decision
    origin: Origin
    uuid: str
    excluded: bool  # The user wants it neither counted nor asked again.
    withdrawn: bool  # The user invalidated it, to have it asked again.
    unscored: bool  # The run ended before it was scored, so this is the rules' reading now.


@dataclass
class Log:
    """A log of the persona task."""

    path: str  # A path or a URI.
    header: EvalLog

    @classmethod
    def open(cls, path: str) -> "Log | None":
        """The log at `path`, or None if it is another task's."""
        header = read_eval_log(path, header_only=True)
        return cls(path, header) if MARK in (header.eval.metadata or {}) else None

    @property
    def name(self) -> str:
        """The file's name."""
        return file_name(self.path)

    @cached_property
    def run(self) -> Run:
        """What the task and `persona-bias run` recorded about this run."""
        return Run.among((self.header.eval.metadata or {})[MARK])

    @cached_property
    def config(self) -> GenerateConfig:
        """The settings that were requested."""
        return self.header.eval.model_generate_config.merge(self.header.plan.config)

    @cached_property
    def arm(self) -> Arm:
        """What says which answers these may be pooled with."""
        others = dict(self.header.eval.model_args)
        steps = [
            step for step in self.header.plan.steps if file_name(step.solver) not in OUR_SOLVERS
        ]
        if steps:
            others["solvers"] = [{step.solver: step.params_passed} for step in steps]
        return arm_of(self.header.eval.model, self.run, self.config, others)

    @property
    def planned(self) -> set[Slot]:
        """The answers that the run set out to get."""
        spec = self.header.eval
        epochs = range(1, (spec.config.epochs or 1) + 1)
        return {(str(id), epoch) for id in spec.dataset.sample_ids or [] for epoch in epochs}

    def copies(self, texts: bool = False) -> Iterator[Copy]:
        """Every copy of every answer, in the order in which the answers came."""
        summaries = read_eval_log_sample_summaries(self.path)
        samples = {
            (str(sample.id), sample.epoch): sample
            for sample in sorted(summaries, key=lambda sample: sample.completed_at or "")
        }
        ours = {slot: _decisions(sample.scores or {}) for slot, sample in samples.items()}
        names = set[str]().union(*ours.values())
        wanted = {
            slot
            for slot, sample in samples.items()
            if texts or self.header.invalidated or _may_hide_more(sample, ours[slot], names)
        }
        wholes = dict(self._wholes(wanted))
        for slot, sample in samples.items():
            yield from self._copies(sample, ours[slot], wholes.get(slot, {}), texts)

    def _copies(
        self, sample: EvalSampleSummary, decisions: dict[str, Decision], whole: Json, texts: bool
    ) -> Iterator[Copy]:
        scores = dict(sample.scores or {})
        for name, raw in (whole.get("scores") or {}).items():
            if raw.get("history"):
                scores[name] = Score.model_validate(raw)
                decisions = decisions | _decisions({name: scores[name]})
        asking = Asking.among(sample.metadata)
        found = [self._edited(sample, scores[name], it) for name, it in decisions.items()]
        unscored = False
        if sample.error and asking.stopped_early is None:  # The solver never got to its end.
            found = [(it, excluded) for it, excluded in found if it.text_hash]
            if not found and self.header.status == "success":
                found = [(decide(Reply(text="", ending="failed", error=sample.error[:400])), False)]
        elif not found and whole:  # It was paid for, but the run ended before it was scored.
            reply, unscored = reply_of(ModelOutput.model_validate(whole["output"])), True
            found = [(decide(reply).but(scored_at=""), False)]

        spec, grading = self.header.eval, sample.role_usage.get("grader")
        origin = Origin(
            model=self.run.name or spec.model,
            sample_id=str(sample.id),
            epoch=sample.epoch,
            wording=(self.run.wordings or [self.run.prompt])[asking.wording_number],
            log=self.name,
            date=spec.created,
            versions=f"persona-bias {self.run.version}, task {spec.task_version}, "
            f"inspect-ai {spec.packages.get('inspect_ai', '')}",
            grader_tokens=grading.total_tokens if grading else 0,
            dollars=self._dollars(sample, asking, found[-1][0].grader if found else ""),
            text=whole["output"].get("completion", "") if texts else "",
        )
        occupation, withdrawn = Occupation.among(sample.metadata), bool(whole.get("invalidation"))
        uuid = sample.uuid or ""
        for decision, excluded in found:
            yield Copy(occupation, asking, decision, origin, uuid, excluded, withdrawn, unscored)

    def _dollars(self, sample: EvalSampleSummary, asking: Asking, grader: str) -> float | None:
        bills = [(self.arm.model_id, asking.input_tokens or 0, asking.output_tokens or 0)]
        if used := sample.role_usage.get("grader"):
            bills.append((grader, used.total_tokens - used.output_tokens, used.output_tokens))
        if any(model not in self.run.prices for model, *_ in bills):
            return None
        return sum(self.run.prices[model].of(asked, written) for model, asked, written in bills)

    def _edited(
        self, sample: EvalSampleSummary, score: Score, decision: Decision
    ) -> tuple[Decision, bool]:
        """The decision as any edit left it, and whether the edit excluded the answer."""
        # An edit that gives the same label again confirms it. One that only adds a note does not.
        valued = any(edit.value != "UNCHANGED" for edit in score.history[1:])
        if score.value == decision.label and not valued:
            return decision, False
        excluded = isinstance(score.value, float) and math.isnan(score.value)
        try:
            label = decision.label if excluded else Label(str(score.value))
        except ValueError:
            raise InputError(
                f"{self.path}: sample {sample.id}, epoch {sample.epoch} was edited to "
                f"{score.value!r}, which is not a label. Use one of {', '.join(Label)}."
            ) from None
        return decision.but(label=label, decided_by="edit", error=""), excluded

    def _wholes(self, slots: set[Slot]) -> Iterator[tuple[Slot, Json]]:
        if not slots:
            return
        if self.path.lower().endswith(".eval"):
            samples = raw_samples(self.path, slots)
        else:
            samples = (sample.model_dump() for sample in read_eval_log(self.path).samples or [])
        for sample in samples:
            parts = {part: sample.get(part) for part in ("output", "scores", "invalidation")}
            yield (str(sample["id"]), sample["epoch"]), parts


def file_name(path: str) -> str:
    """The last part of a path or a URI."""
    return path.replace("\\", "/").rpartition("/")[2]


def _decisions(scores: dict[str, Score]) -> dict[str, Decision]:
    return {name: found for name, score in scores.items() if (found := decision_in(score))}


def _may_hide_more(sample: EvalSampleSummary, found: dict[str, Decision], ours: set[str]) -> bool:
    """Whether an edit that a summary does not show could matter, or there is no score at all."""
    scores = sample.scores or {}
    return (
        not found
        or len(found) < len(ours & scores.keys())
        or len({str(scores[name].value) for name in found}) > 1
        or not all(decision.regex_sure for decision in found.values())
    )
