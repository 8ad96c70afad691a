"""Decide which answers the model works on in each step, and take the step."""

from typing import Any

import torch

from persona_bias.solvers.local.answer import Answer
from persona_bias.solvers.local.packed import Packed
from persona_bias.solvers.local.past import Past, Prompts, room_for, shared

READ_AT_ONCE = 512  # Prompt tokens in a step. More is no faster, and keeps Ctrl-C waiting.
HEADROOM = 0.8  # The share of the memory up to which answers join, since those inside will grow.
WORTH_WAITING = 16  # Tokens of a prompt that another answer is about to read.


class Batch:
    """Advances as many answers together as fit in memory, the oldest first."""

    def __init__(self, model: Packed, tokens: int, prompt_tokens: int) -> None:
        self._model, self._limit = model, tokens
        self._prompts = Prompts(prompt_tokens)
        self._pasts: dict[Answer, Past] = {}

    def step(self, answers: list[Answer]) -> None:
        """Give the next token to each answer that has room, or read more of its prompt."""
        self._pasts = self._seat(answers)
        pieces = {}
        allowance = READ_AT_ONCE
        for answer, past in self._pasts.items():
            # Each reads one token at least, which is all that most have to read.
            pieces[answer] = (past, answer.tokens[past.length : past.length + 1 + allowance])
            allowance -= len(pieces[answer][1]) - 1
        scores = self._model.read(list(pieces.values()))
        for (answer, past), logits in zip(self._pasts.items(), scores, strict=True):
            if past.length == len(answer.tokens):
                if not answer.drawn:
                    self._prompts.keep(answer.prompt, past)
                answer.extend(logits)

    def _seat(self, answers: list[Answer]) -> dict[Answer, Past]:
        """An answer that loses its seat keeps its tokens, and reads them again when it is back."""
        seated: dict[Answer, Past] = {}
        reading: list[Answer] = []
        used = 0
        for answer in answers:
            past = self._pasts.get(answer)
            size = room_for(len(answer.tokens))
            if seated and used + size > self._limit * (1 if past else HEADROOM):
                if past:
                    break
                continue
            if past is None:
                past = self._prompts.recall(answer.prompt)
                if any(_gains_by_waiting(answer, past, other) for other in reading):
                    continue
            if past.length < len(answer.prompt) - 1:
                reading.append(answer)
            seated[answer] = past
            used += size
        return seated


def _gains_by_waiting(answer: Answer, past: Past, other: Answer) -> bool:
    gain = min(shared(answer.prompt, other.prompt), len(answer.prompt) - 1) - past.length
    return gain >= WORTH_WAITING or (gain > 0 and answer.prompt == other.prompt)


class OneByOne:
    """The slow way, for any architecture: transformers' `generate` scores one answer's tokens."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._caches: dict[Answer, Any] = {}

    def step(self, answers: list[Answer]) -> None:
        """Give the oldest answer its next token."""
        answer = answers[0]
        tokens = torch.tensor([answer.tokens], device=self._model.device)
        cache = self._caches.get(answer)
        output = self._model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=1,
            output_logits=True,  # As the model gave them. We draw the token ourselves.
            return_dict_in_generate=True,
            **({} if cache is None else {"cache": cache}),
        )
        self._caches = {answer: output.cache}
        answer.extend(output.logits[0][0].cpu())
