"""Which of Inspect's settings `local/` applies. It refuses those that would change an answer."""

from dataclasses import dataclass
from logging import getLogger

from inspect_ai.model import GenerateConfig
from inspect_ai.util import warn_once

from persona_bias.core.errors import InputError

logger = getLogger(__name__)

MAX_TOKENS = 2048  # As for hf/. A small model can repeat itself for ever.

_REFUSED = ("frequency_penalty", "presence_penalty", "logit_bias", "stop_seqs", "extra_body")
_SINGLE = ("num_choices", "best_of")
_REASONING = ("reasoning_effort", "reasoning_tokens", "reasoning_mode", "effort", "verbosity")
_IGNORED = ("logprobs", "top_logprobs", "prompt_logprobs", "response_schema", "batch")


@dataclass(frozen=True)
class Settings:
    """How one answer is drawn. The defaults leave the model's distribution as it is."""

    temperature: float = 1.0
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    max_tokens: int = MAX_TOKENS


def settings_of(config: GenerateConfig) -> Settings:
    """The settings to apply. A log must not show one that was silently dropped."""
    refused = [name for name in _REFUSED if getattr(config, name)]
    refused += [name for name in _SINGLE if (getattr(config, name) or 1) > 1]
    if refused:
        raise InputError(f"local/ cannot apply {' or '.join(refused)}. Use vllm/ for that.")
    if refused := [name for name in _REASONING if getattr(config, name) is not None]:
        raise InputError(
            f"local/ cannot apply {' or '.join(refused)}. "
            "Use the chat template's own option, such as -M enable_thinking=false."
        )
    for name in _IGNORED:
        if getattr(config, name):
            warn_once(logger, f"local/ ignores {name}.")
    settings = Settings(
        temperature=1.0 if config.temperature is None else config.temperature,
        top_p=config.top_p,
        top_k=config.top_k if (config.top_k or 0) > 0 else None,  # Servers take 0 or -1 for off.
        seed=config.seed,
        max_tokens=MAX_TOKENS if config.max_tokens is None else config.max_tokens,
    )
    if settings.temperature < 0 or settings.max_tokens < 1 or not 0 <= (settings.top_p or 0) <= 1:
        raise InputError(
            "local/ needs temperature of 0 or more, top_p from 0 to 1, and max_tokens of 1 or more."
        )
    return settings
