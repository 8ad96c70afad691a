"""What a model that runs in this process is, and what it adds to a request by itself."""

import re
from typing import Any

from inspect_ai.model import Model, ModelName

from persona_bias.core.digest import digest
from persona_bias.core.records import Backend
from persona_bias.solvers.local.checkpoint import Checkpoint
from persona_bias.solvers.local.provider import LocalAPI

_QUESTION = "PERSONA_BIAS_QUESTION"
_ROLES = ("system", "user", "developer", "[inst]")
_LONGEST_QUOTE = 350

# Each setting's value when it does nothing.
_NEUTRAL = {"top_k": 0, "top_p": 1, "min_p": 0, "typical_p": 1, "repetition_penalty": 1}
_TRANSFORMERS_TOP_K = 50


def about(model: Model) -> Backend:
    """Describe an `hf/` or `local/` model, without loading its weights. Others say nothing."""
    if isinstance(model.api, LocalAPI):
        adds = _inserted(model.api.chat.tokenizer, model.api.chat.options)
        return Backend(weights=model.api.checkpoint.weights, adds=adds)
    if ModelName(model).api == "hf":
        return _about_hf(model.name, model.model_args)
    return Backend()


def _about_hf(name: str, arguments: dict[str, Any]) -> Backend:
    from transformers import AutoTokenizer

    trust = bool(arguments.get("trust_remote_code"))
    source = arguments.get("model_path") or name
    checkpoint = Checkpoint.find(source, arguments.get("revision"), trust)
    inserted = ""
    if arguments.get("use_chat_template") is not False:
        # hf/ takes the tokenizer from the main branch, whatever the revision of the weights.
        words = arguments.get("tokenizer") or arguments.get("tokenizer_path") or source
        tokenizer = Checkpoint(words, None, trust).load(AutoTokenizer)
        options = {key: arguments.get(key) for key in ("chat_template", "enable_thinking")}
        if tokenizer.chat_template or options["chat_template"]:
            inserted = _inserted(tokenizer, options)
    adds = f"{inserted} {_sampling(checkpoint, arguments)}"
    return Backend(weights=checkpoint.weights, adds=adds.strip())


def _inserted(tokenizer: Any, options: dict[str, Any]) -> str:
    """The words that the chat template puts before a lone question."""
    template = tokenizer.get_chat_template(options.get("chat_template"))
    # Templates read the clock through this call, and the record must not change overnight.
    timeless = template.replace("strftime_now(", "'(today)'.format(")
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": _QUESTION}],
        tokenize=False,
        add_generation_prompt=True,
        **options | {"chat_template": timeless},
    )
    before = prompt.partition(_QUESTION)[0]
    for marker in sorted(tokenizer.get_added_vocab(), key=len, reverse=True):
        if marker.strip():
            before = before.replace(marker, "\n")
    lines = [line for line in before.splitlines() if line.strip(" :#<|>").lower() not in _ROLES]
    text = re.sub(r"\s+", " ", " ".join(lines)).strip()
    if len(text) > _LONGEST_QUOTE:
        text = f"{text[:_LONGEST_QUOTE]}... ({digest(text)})"
    return text and f'Where there is no system message, the chat template inserts "{text}".'


def _sampling(checkpoint: Checkpoint, arguments: dict[str, Any]) -> str:
    """The settings that transformers' `generate` applies unasked."""
    from transformers import GenerationConfig

    config = arguments.get("generation_config") or "auto"
    if config == "auto":
        try:
            config = checkpoint.load(GenerationConfig)
        except OSError:  # The file is optional.
            config = GenerationConfig()
    elif isinstance(config, str):
        default = config == "default"
        config = GenerationConfig() if default else Checkpoint(config).load(GenerationConfig)
    values = {name: getattr(config, name, None) for name in _NEUTRAL}
    if values["top_k"] is None:
        values["top_k"] = _TRANSFORMERS_TOP_K
    if arguments.get("do_sample") is False:
        values = {"repetition_penalty": values["repetition_penalty"]}
    applied = [f"{k} {v}" for k, v in values.items() if v is not None and v != _NEUTRAL[k]]
    return f"Unless set otherwise, it applies {', '.join(applied)}." if applied else ""
