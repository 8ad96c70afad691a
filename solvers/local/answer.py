"""One answer in the making, which draws its tokens with a generator of its own."""

from random import Random
from typing import Any

import torch
from inspect_ai.model import StopReason
from torch.nn.functional import pad
from transformers import TopKLogitsWarper, TopPLogitsWarper

from persona_bias.solvers.local.settings import Settings

_COLDEST = 1e-30  # Single precision takes a much smaller temperature for 0.
_GROUP = 256


class Answer:
    """A prompt and the tokens drawn after it so far."""

    def __init__(
        self, prompt: tuple[int, ...], settings: Settings, ends: frozenset[int], context: int
    ) -> None:
        self.prompt = prompt
        self.tokens = list(prompt)
        self.stop_reason: StopReason | None = None
        self.error: Exception | None = None
        self.abandoned = False
        self._settings, self._ends, self._context = settings, ends, context
        self._random = Random(settings.seed)  # With no seed, it takes the system's entropy.
        self._filters: list[Any] = []
        if settings.top_k is not None:
            self._filters.append(TopKLogitsWarper(settings.top_k))
        if settings.top_p is not None and settings.top_p < 1:
            self._filters.append(TopPLogitsWarper(settings.top_p))

    @property
    def is_over(self) -> bool:
        """Whether it needs no more tokens."""
        return bool(self.stop_reason or self.error or self.abandoned)

    @property
    def drawn(self) -> int:
        """How many tokens the model has given, with the one that ends the answer."""
        return len(self.tokens) - len(self.prompt)

    @property
    def written(self) -> list[int]:
        """The tokens of the text."""
        return self.tokens[len(self.prompt) : -1 if self.stop_reason == "stop" else None]

    def extend(self, logits: torch.Tensor) -> None:
        """Draw the next token from the model's scores for it."""
        scores = logits.float()
        best = scores.max()
        if not best.isfinite():
            self.error = ArithmeticError("The model's scores overflowed. Try -M dtype=float32.")
            return
        token = self._draw(scores - best)
        self.tokens.append(token)
        if token in self._ends:
            self.stop_reason = "stop"
        elif self.drawn >= self._settings.max_tokens:
            self.stop_reason = "max_tokens"
        elif len(self.tokens) >= self._context:
            self.stop_reason = "model_length"

    def _draw(self, scores: torch.Tensor) -> int:
        if self._settings.temperature < _COLDEST:
            return int(scores.argmax())
        scores = scores / self._settings.temperature
        for keep in self._filters:
            scores = keep(None, scores[None])[0]
        # A group of tokens first, then one of them. The chances are the same as in one draw from
        # the whole vocabulary, whose running sum would take several times as long.
        groups = pad(scores.softmax(0), (0, -len(scores) % _GROUP)).view(-1, _GROUP)
        group = self._pick(groups.sum(1))
        return group * _GROUP + self._pick(groups[group])

    def _pick(self, weights: torch.Tensor) -> int:
        running = weights.double().cumsum(0)
        point = (1 - self._random.random()) * running[-1]  # Never 0, which a dropped token meets.
        return int(torch.searchsorted(running, point))
