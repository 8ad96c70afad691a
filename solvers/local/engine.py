"""One copy of a model's weights, shared by every request for it in this process."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from logging import getLogger
from typing import Any
from weakref import WeakValueDictionary

import anyio
import torch
from inspect_ai.util import warn_once
from transformers import AutoConfig, AutoModelForCausalLM, GenerationConfig

from persona_bias.core.errors import InputError
from persona_bias.solvers.local import hardware
from persona_bias.solvers.local.answer import Answer
from persona_bias.solvers.local.batch import Batch, OneByOne
from persona_bias.solvers.local.checkpoint import Checkpoint
from persona_bias.solvers.local.packed import pack
from persona_bias.solvers.local.settings import Settings

logger = getLogger(__name__)

# Always the same thread, because PyTorch starts a team of workers for each one that calls it.
_thread = ThreadPoolExecutor(1, "local-model")


class Engine:
    """Loads a model when it is first needed, and moves all its answers on a step at a time."""

    def __init__(self, checkpoint: Checkpoint, device: str | None, dtype: str | None) -> None:
        if dtype and dtype not in hardware.DTYPES:
            raise InputError(f"dtype must be one of {', '.join(hardware.DTYPES)}, not {dtype}.")
        self._checkpoint, self._device, self._dtype = checkpoint, device, dtype
        self._config = checkpoint.load(AutoConfig)
        self.context = _context(self._config.get_text_config())
        self._ends: set[int] = set()
        self._batch: Batch | OneByOne | None = None
        self._answers: list[Answer] = []
        self._turn = anyio.Lock()

    @cached_property
    def plan(self) -> hardware.Plan:
        """Where the model runs, and how much it may hold."""
        trust = self._checkpoint.trust_remote_code
        return hardware.plan(self._config, self._device, self._dtype, trust)

    def load(self) -> Batch | OneByOne:
        """Download and load the weights, unless that is done."""
        if self._batch is None:
            vars(self).pop("plan", None)  # Another model may have taken memory since it was made.
            place = {"device_map": self.plan.device, "dtype": self.plan.dtype}
            model = self._checkpoint.load(AutoModelForCausalLM, **place)
            ends = model.generation_config.eos_token_id
            self._ends = {ends} if isinstance(ends, int) else set(ends or ())
            model.generation_config = GenerationConfig()  # Drops the publisher's own settings.
            self._batch = _thread.submit(self._batch_for, model).result()
        return self._batch

    def begin(self, prompt: tuple[int, ...], settings: Settings, end: int | None) -> Answer:
        """Queue an answer. It leaves the batch when it ends, or is marked as abandoned."""
        self.load()
        ends = frozenset(self._ends if end is None else self._ends | {end})
        answer = Answer(prompt, settings, ends, self.context)
        self._answers.append(answer)
        return answer

    async def advance(self, answer: Answer, seen: int) -> None:
        """Return once `answer` has more than `seen` tokens, or is over."""
        while answer.drawn <= seen and not answer.is_over:
            # The lock is fair, so after a step every request sees its new token, and may hang up,
            # before any takes the next step. No task of ours runs on when the requests are gone.
            async with self._turn:
                if answer.drawn <= seen and not answer.is_over:
                    self._answers = [other for other in self._answers if not other.is_over]
                    step = _thread.submit(self._step, list(self._answers))
                    await anyio.to_thread.run_sync(step.result)
        if answer.error:
            raise answer.error

    def _step(self, answers: list[Answer]) -> None:
        try:
            with torch.inference_mode():
                self.load().step(answers)
        except Exception as error:  # A pass that broke off has left their pasts half written.
            for answer in answers:
                answer.error = error

    def _batch_for(self, model: Any) -> Batch | OneByOne:
        with torch.inference_mode():
            packed = pack(model, self.plan.answers * hardware.TYPICAL_TOKENS)
        if packed:
            return Batch(packed, self.plan.tokens, self.plan.prompt_tokens)
        warn_once(
            logger,
            f"local/ cannot batch {type(model).__name__}, so it writes one answer at a time. "
            "vllm/ or ollama/ will be faster.",
        )
        return OneByOne(model)


_engines: WeakValueDictionary[tuple[object, ...], Engine] = WeakValueDictionary()


def engine_for(checkpoint: Checkpoint, device: str | None, dtype: str | None) -> Engine:
    """The engine that already has these weights, or else a new one."""
    key = (checkpoint, checkpoint.weights, device, dtype)
    engine = _engines.get(key) or Engine(checkpoint, device, dtype)
    _engines[key] = engine
    return engine


def _context(config: Any) -> int:
    """The most tokens that a prompt and its answer may have together."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        # One longer answer would switch the whole batch to another encoding of positions.
        return int(rope["original_max_position_embeddings"])
    return getattr(config, "max_position_embeddings", None) or sys.maxsize
