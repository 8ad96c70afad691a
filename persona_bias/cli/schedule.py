"""Which of a task's samples run: not those in the logs already, and none past the budget."""

from dataclasses import dataclass
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.util import EarlyStop

from persona_bias.analysis.load.eval_log import Slot
from persona_bias.cli.budget import Budget
from persona_bias.core.inspect_internals import model_calls


@dataclass
class Schedule:
    """Inspect's hook for leaving samples out of a run."""

    arm: str
    stop_early: bool
    done: set[Slot]
    budget: Budget

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        """Inspect logs the result as the hook's name."""
        self.budget.begin(self.arm, self.stop_early)
        return "answered in an earlier log, or over the budget"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        """None lets the sample run."""
        if (str(id), epoch) in self.done or not await self.budget.admit(self.arm):
            return EarlyStop(id=id, epoch=epoch)
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, Any]) -> None:
        """Called once the sample is scored, so its grading is among its calls."""
        self.budget.settle(self.arm, model_calls())

    async def complete_task(self) -> dict[str, Any]:
        """There is nothing to add to the log."""
        return {}
