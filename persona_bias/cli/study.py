"""One model's part of a run: which answers the log folder has, and a task for the rest."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from inspect_ai import Task, task_with
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec, RecoveryNotAvailable, recover_eval_log
from inspect_ai.model import Model
from inspect_ai.util import EarlyStop

from persona_bias.analysis.load.arms import arm_of
from persona_bias.analysis.load.eval_log import Log, Slot
from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.load.series import find_logs, open_logs, read_runs
from persona_bias.cli.rescore import rescore
from persona_bias.core.digest import digest
from persona_bias.tasks.dataset import MARK


class Study:
    """The persona task, for one model and one log folder."""

    def __init__(self, task: Task, model: Model, folder: Path) -> None:
        self.task = task_with(task, model=model, config=task.config.merge(model.config))
        self.model, self.folder = model, folder
        self.options: dict[str, Any] = (task.metadata or {})[MARK]
        self._jobs = {str(sample.id): sample.metadata or {} for sample in task.dataset}
        self._epochs = range(1, (task.epochs or 1) + 1)
        arm = arm_of(str(model), self.options["prompt"], task.config, model.model_args)
        # Another seed asks for other draws, and a stopped answer is no stand-in for a whole one.
        self._kind = (arm, task.config.seed, self.options["stop_early"])
        # A log hides credentials in the model's arguments, which can make its arm look different.
        self.options["study"] = digest(repr(self._kind))

    @property
    def key(self) -> str:
        """The same for any two runs that would make the same requests."""
        return digest(repr((self._kind, sorted(self._jobs))))

    @property
    def size(self) -> int:
        """How many answers the finished study has."""
        return len(self._jobs) * len(self._epochs)

    def logs(self, problems: list[str]) -> list[Log]:
        """The folder's logs whose answers count towards this study."""
        return [
            log
            for log in open_logs(find_logs(self.folder), problems)
            if (
                log.options.get("study") == self.options["study"]
                or (log.arm, log.config.seed, log.options["stop_early"]) == self._kind
            )
            and any(str(id) in self._jobs for id in log.header.eval.dataset.sample_ids or [])
        ]

    def recover(self) -> None:
        """Save paid answers that cannot be counted yet: a killed run's, and unscored ones."""
        for log in self.logs([]):
            if log.header.status == "started":
                with suppress(RecoveryNotAvailable):
                    recover_eval_log(str(log.path.resolve()), overwrite=True)
            elif (
                log.header.status == "success"
                and log.header.results
                and not log.header.results.scores
            ):
                rescore([log], "none", None)

    def answers(self, problems: list[str]) -> pd.DataFrame:
        """This study's answers so far, with the sectors and shares that its job list gives now."""
        found = read_runs(self.logs(problems), problems)
        found = found[found["sample_id"].isin(self._jobs) & found["epoch"].isin(self._epochs)]
        jobs = pd.DataFrame.from_dict(self._jobs, orient="index")
        found = found.drop(columns=list(jobs)).join(jobs, on="sample_id")
        missing = self.size - len(_slots(found))
        return conform(found.assign(missing=(found["log"] == found["log"].max()) * missing))

    def plan(self) -> int:
        """Make the task skip the answers that are in the logs, and return how many are left."""
        answers = self.answers([])
        done = _slots(answers[answers["error"] == ""])
        self.options["continues"] = sorted({log.header.eval.task_id for log in self.logs([])})
        if done:
            task_with(self.task, early_stopping=_Skip(done))
        return self.size - len(done)


def _slots(answers: pd.DataFrame) -> set[Slot]:
    return set(zip(answers["sample_id"], answers["epoch"], strict=True))


@dataclass
class _Skip:
    """Inspect's hook for leaving samples out of a run."""

    done: set[Slot]

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        return "answered in an earlier log"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        return EarlyStop(id=id, epoch=epoch) if (str(id), epoch) in self.done else None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, Any]) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {}
