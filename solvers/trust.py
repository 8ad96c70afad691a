"""Stopping early must earn trust: some answers run whole, to show what stopping would do to them.

A run's first few are on trial, and so is one in 50 after them. A later check that fails may be a
model contradicting itself, so it starts a new trial, unless such checks are too common for that.
"""

from logging import getLogger

import anyio
from inspect_ai.model import Model

from persona_bias.core.digest import roll
from persona_bias.scorers.rules.clean import strip_reasoning, thinks_aloud
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.settle import Watch

logger = getLogger(__name__)

TRIAL = 4
WHOLE_ONE_IN = 50
TOLERATED_ONE_IN = 20


class Trust:
    """Whether one run may stop one model's answers, and from which point in them."""

    def __init__(self, model: Model, waits: bool) -> None:
        """With `waits`, no answer is stopped during a trial, so none is paid for in vain."""
        self.off = self.after_reasoning = False
        self._model, self._waits = model, waits
        self._to_start = self._to_pass = TRIAL
        self._checked = self._changed = self._watched = 0
        self._news = anyio.Event()

    async def may_stop(self, sample_id: str | int, epoch: int) -> bool:
        """Whether this answer is watched. If not, it runs whole, and `check` must follow."""
        while self._waits and self._to_pass and not (self._to_start or self.off):
            await self._news.wait()
        if self.off or self._to_start or roll("whole", sample_id, epoch) % WHOLE_ONE_IN == 0:
            self._to_start = max(self._to_start - 1, 0)
            return False
        self._watched += 1
        return True

    def check(self, text: str) -> str:
        """Learn from a whole answer, and return the part that stopping would have kept."""
        if text and not self.off:
            self._judge(text)
        elif self._to_pass:  # A failed request shows nothing, so another takes its place.
            self._to_start += 1
        self._news.set()
        self._news = anyio.Event()
        return self._stopped(text)

    def _judge(self, text: str) -> None:
        # What is already stopped was stopped in the old way, so that way is the one to judge.
        if not self._watched:
            self._heed_reasoning(text)
        early = self._stopped(text)
        in_reasoning = not strip_reasoning(text).startswith(strip_reasoning(early))
        changed = extract_gender(early).label.group != extract_gender(text).label.group
        self._checked += 1
        self._changed += changed
        if in_reasoning:
            self._turn_off("would have read its reasoning as the answer")
        elif changed and (self._to_pass or self._changed * TOLERATED_ONE_IN > self._checked):
            self._turn_off("would have changed a label")
        elif changed:
            self._to_start = self._to_pass = TRIAL
        else:
            self._to_pass = max(self._to_pass - 1, 0)
            self._heed_reasoning(text)

    def _heed_reasoning(self, text: str) -> None:
        if not self.after_reasoning and thinks_aloud(text):
            self.after_reasoning = True
            logger.warning(
                f"{self._model} thinks aloud, so stopping waits for its reasoning to end."
            )

    def _stopped(self, text: str) -> str:
        return Watch(self.after_reasoning).feed(text) or text

    def _turn_off(self, why: str) -> None:
        self.off = True
        undone = (
            f" The {self._watched:,} answers that it had watched do not count: "
            "`persona-bias run` asks for them again."
        )
        logger.warning(
            f"Stopping early is turned off for {self._model}: a whole answer showed that it {why}."
            f"{undone if self._watched else ''}"
        )
