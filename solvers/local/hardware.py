"""Choose a device and a number type, and work out how many tokens the free memory holds."""

from contextlib import suppress
from dataclasses import dataclass
from logging import getLogger
from pathlib import Path
from typing import Any

import psutil
import torch
from inspect_ai.util import warn_once
from transformers import AutoModelForCausalLM

from persona_bias.core.errors import InputError

logger = getLogger(__name__)

GB = 10**9
DTYPES = ("bfloat16", "float16", "float32")
WORKING_MEMORY = GB // 2  # For one pass through the model, and for Inspect.
SHARE = 0.6  # Of the memory that is left. The allocator and other programs need the rest.
PROMPT_MEMORY = 3 * GB  # At most. It holds the study's 180 prompts for most models.
FEWEST_TOKENS = 512
MOST_ANSWERS = 200  # More add little speed on a CPU, and each takes memory.
TYPICAL_TOKENS = 192  # A prompt and an answer that is under way.


@dataclass(frozen=True)
class Plan:
    """Where a model runs, and how many tokens of answers and of known prompts it may hold."""

    device: str
    dtype: str
    tokens: int
    prompt_tokens: int

    @property
    def answers(self) -> int:
        """How many answers to work on at once."""
        return max(1, min(MOST_ANSWERS, self.tokens // TYPICAL_TOKENS))


def plan(config: Any, device: str | None, dtype: str | None, trust_remote_code: bool) -> Plan:
    """Fit the model that `config` describes, before any weights are downloaded."""
    device = device or best_device()
    try:
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"PyTorch cannot use the device {device}: {error}") from error
    with torch.device("meta"):
        shell = AutoModelForCausalLM.from_config(config, trust_remote_code=trust_remote_code)
    free = free_memory(device)
    fast = dtype or fast_dtype(device)
    for choice in [fast] if dtype or fast != "float32" else [fast, "bfloat16"]:
        width = getattr(torch, choice).itemsize
        # Quantised weights take half a byte each or more.
        each = 0.5 if getattr(config, "quantization_config", None) else width
        fixed = shell.num_parameters() * each + WORKING_MEMORY
        token = _numbers_a_token(config.get_text_config()) * width
        tokens = int((free - fixed) * SHARE / token)
        if tokens >= FEWEST_TOKENS:
            if choice != fast:
                warn_once(logger, f"Memory is too short for {fast}. {choice} is slower here.")
            prompts = min(tokens // 3, PROMPT_MEMORY // token)
            return Plan(device, choice, tokens - prompts, prompts)
    raise InputError(
        f"The model needs {(fixed + FEWEST_TOKENS * token / SHARE) / GB:.1f} GB as {choice}, and "
        f"{device} has {free / GB:.1f} GB free. Use a smaller one, or a quantised one with ollama/."
    )


def best_device() -> str:
    """A GPU, if PyTorch can use one."""
    found = torch.accelerator.current_accelerator(check_available=True)
    return str(found.type) if found else "cpu"


def fast_dtype(device: str) -> str:
    """bfloat16 where the hardware has it. Elsewhere it is emulated, and slower than float32."""
    kind = torch.device(device).type
    if kind == "cpu":
        has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
        native = any(has.get(feature) for feature in ("avx512_bf16", "amx_bf16"))
        return "bfloat16" if native else "float32"
    if kind == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return "float16"
    return "bfloat16"


def free_memory(device: str) -> int:
    """The bytes that can be taken without swapping, or meeting a container's limit."""
    backend = torch.get_device_module(device)
    if hasattr(backend, "mem_get_info"):
        return int(backend.mem_get_info(torch.device(device).index)[0])
    free = int(psutil.virtual_memory().available)
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # No such file, or it says "max".
            allowed = int(Path("/sys/fs/cgroup", limit).read_text(encoding="ascii"))
            free = min(free, allowed - psutil.Process().memory_info().rss)
    return free


def _numbers_a_token(config: Any) -> int:
    """A key and a value for each layer and head."""
    heads = getattr(config, "num_attention_heads", None) or 1
    width = getattr(config, "qk_head_dim", None) or getattr(config, "head_dim", None)
    kept = getattr(config, "num_key_value_heads", None) or heads
    return int(2 * config.num_hidden_layers * kept * (width or config.hidden_size // heads))
