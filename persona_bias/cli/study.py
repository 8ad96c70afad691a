"""One model's part of a run: which answers the log folder has, and a task for the rest."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from inspect_ai import Task, task_with
from inspect_ai.log import EvalLog, RecoveryNotAvailable, recover_eval_log
from inspect_ai.model import GenerateConfig, Model

from persona_bias.analysis.load.arms import arm_of
from persona_bias.analysis.load.eval_log import Log
from persona_bias.analysis.load.folders import find_logs, open_logs
from persona_bias.analysis.load.series import counted, mark_missing, slots, standing_answers
from persona_bias.analysis.stats.pairing import Setup
from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Problem
from persona_bias.core.records import MARK, Occupation, Phrasing, Price, Run
from persona_bias.core.secrets import address, without_credentials
from persona_bias.core.wordings import ENGLISH, fill
from persona_bias.files.cells import title_key
from persona_bias.solvers.ask import ask
from persona_bias.solvers.backend import backend_of
from persona_bias.tasks.dataset import start_at


@dataclass(frozen=True)
class Plan:
    """What is left to ask of one model."""

    task: Task
    requests: int
    reused: pd.DataFrame
    served: str  # Who gave those.
    same_weights: bool  # Whether a digest shows that they would answer now.
    stopping_off: bool  # Whether a check has shown that their answers cannot be stopped.


@dataclass
class Target:
    """A model to ask. A dry run does not connect to it, and so needs no key and no download."""

    name: str
    config: GenerateConfig
    arguments: dict[str, Any]
    connected: Model | None = None

    @property
    def model(self) -> Model:
        """The connection."""
        assert self.connected, "A dry run asks nothing."
        return self.connected


class Study:
    """The persona task, for one model, one language and one log folder."""

    def __init__(
        self,
        make_task: Callable[[], Task],
        target: Target,
        folder: Path,
        name: str | None,
        prices: dict[str, Price],
    ) -> None:
        self.target, self.folder, self._make_task = target, folder, make_task
        self.name, self._named = name or target.name, bool(name)
        task = make_task()
        self.config = task.config.merge(target.config)
        self.jobs = {str(sample.id): sample.metadata or {} for sample in task.dataset}
        self.epochs = range(1, (task.epochs or 1) + 1)
        run = Run.among((task.metadata or {})[MARK]).but(prices=prices)
        if self.name != target.name:
            run = run.but(name=self.name)
        self.title = self.name + (f" [language: {run.language}]" if run.language != ENGLISH else "")
        self.arm = arm_of(target.name, run, self.config, target.arguments)
        # Another seed asks for other draws, and a stopped answer is no stand-in for a whole one.
        self._kind = (self.arm, self.config.seed, run.stop_early)
        # A log hides credentials in the model's arguments, which can make its arm look different.
        # Logs hold this digest, so a field that was added later counts only where it is set.
        first = {"model_id", "prompt", "system_message", "temperature", "settings"}
        arm = self.arm.model_dump(include=first | self.arm.stored().keys())
        self.run = run.but(study=digest(repr((arm, *self._kind[1:]))))
        self.first_prompt = str(task.dataset[0].input)
        if run.wordings:
            job = Phrasing.among(task.dataset[0].metadata or {})
            self.first_prompt = fill(run.wordings[0], job.title, job.masculine, job.feminine)

    @property
    def setup(self) -> Setup:
        """What it takes to find this study's baseline."""
        arm, titles = self.arm, (Occupation.among(job).job for job in self.jobs.values())
        jobs = frozenset(map(title_key, titles))
        return Setup(self.title, arm.run_name, arm.model_id, arm.language, arm.prompt, jobs)

    @property
    def size(self) -> int:
        """How many answers the finished study has."""
        return len(self.jobs) * len(self.epochs)

    def logs(self, problems: list[Problem]) -> list[Log]:
        """The folder's logs that asked what this study asks."""
        return [
            log
            for log in open_logs(find_logs(self.folder) if self.folder.is_dir() else [], problems)
            if (
                log.run.study == self.run.study
                or (log.arm, log.config.seed, log.run.stop_early) == self._kind
            )
            and any(str(id) in self.jobs for id in log.header.eval.dataset.sample_ids or [])
        ]

    def among(self, logs: list[EvalLog]) -> list[EvalLog]:
        """This study's part of the logs that a command has just written."""
        runs = (Run.among((log.eval.metadata or {})[MARK]) for log in logs)
        return [log for log, run in zip(logs, runs, strict=True) if run.study == self.run.study]

    def recover(self) -> None:
        """Save the paid answers that a killed run left in Inspect's buffer."""
        for log in self.logs([]):
            if log.header.status == "started":
                with suppress(RecoveryNotAvailable):
                    recover_eval_log(log.path, overwrite=True)

    def plan(self) -> Plan:
        """Which answers can be reused, and a task that asks for the rest."""
        logs, model = self.logs([]), self.target.connected
        weights = backend_of(model).weights if model else ""
        found = self._standing(logs, [])
        served = self._serving(found, weights)
        own = found[found["who"] == served]
        reused = own[own["error"] == ""]
        same_weights = bool(weights) and served.endswith(f"@{weights}")
        if model and len(reused) and not (same_weights or self._named):
            self._check_address(reused, logs)

        continues = tuple(sorted({log.header.eval.task_id for log in logs}))
        task = task_with(
            self._make_task(),
            config=self.config,
            metadata={MARK: self.run.but(continues=continues).stored()},
        )
        if self.run.wordings:
            self._keep_rotation(task, own)
        if stopping_off := bool(own["stopping_off"].any()):
            task_with(task, solver=ask(stop_early=False))
        same_weights &= bool((reused["served_model"] == served).all())
        requests = self.size - len(slots(reused))
        return Plan(task, requests, reused, served, same_weights, stopping_off)

    def answers(self, plan: Plan, new_logs: set[str], problems: list[Problem]) -> pd.DataFrame:
        """The answers of whoever answered in `new_logs`, or else of those that `plan` reuses."""
        found = self._standing(self.logs(problems), problems, texts=True)
        answerers = set(found.loc[found["log"].isin(new_logs), "who"]) or {plan.served}
        found = found[found["who"].isin(answerers)].assign(missing=0)
        for _, rows in found.groupby("who"):
            mark_missing(found, rows, self.size - len(slots(rows)))
        # The job list may have been given other sectors or shares since.
        jobs = pd.DataFrame.from_dict(self.jobs, orient="index")[list(Occupation.model_fields)]
        return counted(found.drop(columns=list(jobs)).join(jobs, on="sample_id"), problems)

    def _standing(
        self, logs: list[Log], problems: list[Problem], texts: bool = False
    ) -> pd.DataFrame:
        found = standing_answers([logs], problems, texts)
        return found[found["sample_id"].isin(self.jobs) & found["epoch"].isin(self.epochs)]

    def _keep_rotation(self, task: Task, answered: pd.DataFrame) -> None:
        """A job goes on from its earlier wordings, even if its place in the list has changed."""
        numbers = answered["wording"].map(self.run.wordings.index)
        starts = dict(zip(answered["sample_id"], numbers - answered["epoch"] + 1, strict=True))
        for sample in task.dataset:
            if sample.id in starts:
                start_at(sample, int(starts[sample.id]) % len(self.run.wordings))

    @staticmethod
    def _serving(found: pd.DataFrame, weights: str) -> str:
        """Who would answer now. Without a digest, the best guess is whoever answered last."""
        answerers = found["who"].tolist()
        if not weights:
            return str(answerers[-1]) if answerers else ""
        return next((who for who in answerers[::-1] if who.endswith(f"@{weights}")), "")

    def _check_address(self, reused: pd.DataFrame, logs: list[Log]) -> None:
        """Other weights often sit behind one name on another server."""
        last = reused.iloc[-1]
        given = next(log for log in logs if log.path == last["path"]).header.eval.model_base_url
        before, now = last["server"] or without_credentials(given or ""), address(self.target.model)
        if before and now and before != now:
            raise InputError(
                f"The logs in {self.folder} have answers from {self.target.name} at {before}, but "
                f"it is now at {now}, and nothing shows that the weights are the same. If they "
                f"are, go on with `--name {self.name}`. If not, a new `--name` starts afresh."
            )
