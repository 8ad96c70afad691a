"""A cap on what one command spends.

An answer begins only if the budget has room for it and for all those in flight, each taken to be as
dear as the dearest so far. One that has begun always finishes, so the cap favours no short answers.
"""

from dataclasses import dataclass, field
from statistics import fmean

import anyio
import numpy as np
from inspect_ai.event import ModelEvent
from inspect_ai.model import ModelUsage
from numpy.typing import NDArray

from persona_bias.core.providers import provider_of
from persona_bias.core.records import Price
from persona_bias.solvers.stop import LATE_TOKENS

Amount = NDArray[np.float64]  # Tokens and dollars.

# With more streams than it can follow, a process hangs up late, and cannot see what that cost.
MAX_STREAMS = 16


@dataclass
class _Answers:
    """What one model's answers have cost so far."""

    stop_early: bool
    in_flight: int = 0
    paid: int = 0
    dearest: Amount = field(default_factory=lambda: np.zeros(2))
    whole: list[ModelUsage] = field(default_factory=list)


class Budget:
    """What a command has spent, and may spend. With a cap, it serves one model at a time."""

    def __init__(self, tokens: int | None, dollars: float | None, prices: dict[str, Price]) -> None:
        self.prices = prices
        self.is_capped = tokens is not None or dollars is not None
        self.is_spent = self.left_ungraded = False
        self.is_priced = True  # Whether every token so far had a price.
        self.used: Amount = np.zeros(2)
        self._cap = np.array([np.inf if cap is None else cap for cap in (tokens, dollars)])
        self._answers: dict[str, _Answers] = {}
        self._news: anyio.Event | None = None

    def begin(self, arm: str, stop_early: bool) -> None:
        """Start on one arm's answers."""
        # Those that an error ended never reported back.
        for answers in self._answers.values() if self.is_capped else []:
            self.used += answers.in_flight * answers.dearest
            answers.in_flight = 0
        self._answers[arm], self._news = _Answers(stop_early), None

    async def admit(self, arm: str) -> bool:
        """Wait until another answer may begin. False if the budget is spent."""
        answers = self._answers[arm]
        while self.is_capped and not self.is_spent:
            # Until a few have ended, the dearest so far says little, so the pace only doubles.
            most = min(answers.paid, MAX_STREAMS) if answers.stop_early else answers.paid
            if answers.in_flight < max(most, 1) and self.has_room(
                (answers.in_flight + 1) * answers.dearest
            ):
                break
            if answers.in_flight:
                self._news = self._news or anyio.Event()
                await self._news.wait()
            else:
                self.is_spent = True
        answers.in_flight += not self.is_spent
        return not self.is_spent

    def settle(self, arm: str, calls: list[ModelEvent]) -> None:
        """Count the calls that one answer and its grading took."""
        answers = self._answers[arm]
        cost = sum((self.cost(call.model, _billed(call, answers)) for call in calls), np.zeros(2))
        self.used += cost
        answers.in_flight -= 1
        answers.paid += bool(cost[0])
        answers.dearest = np.maximum(answers.dearest, cost)
        if self._news:
            self._news.set()
            self._news = None

    def has_room(self, amount: Amount) -> bool:
        """Whether this much more can be spent."""
        return bool((self.used + amount <= self._cap).all() and (self.used < self._cap).all())

    def cost(self, model: str, usage: ModelUsage) -> Amount:
        """The tokens of `usage`, and their price if it is known."""
        price = self.prices.get(model)
        self.is_priced &= bool(price or not usage.total_tokens)
        asked = usage.total_tokens - usage.output_tokens
        return np.array([usage.total_tokens, price.of(asked, usage.output_tokens) if price else 0])


def _billed(call: ModelEvent, answers: _Answers) -> ModelUsage:
    """What a call is billed for. A closed stream reports nothing, so the whole answers tell."""
    usage = call.output.usage or ModelUsage()
    if call.cache == "read" or call.role:
        return ModelUsage() if call.cache == "read" else usage
    if not (call.output.metadata or {}).get("usage_is_estimate"):
        answers.whole += [usage] if usage.output_tokens and len(answers.whole) < 100 else []
        return usage
    if not answers.whole:
        return usage
    if provider_of(call.model).bills_closed_streams:
        written = fmean(whole.output_tokens for whole in answers.whole)
    else:
        written = (
            usage.output_tokens
            + LATE_TOKENS
            + fmean(whole.reasoning_tokens or 0 for whole in answers.whole)
        )
    asked = fmean(whole.total_tokens - whole.output_tokens for whole in answers.whole)
    return ModelUsage(output_tokens=round(written), total_tokens=round(asked + written))
