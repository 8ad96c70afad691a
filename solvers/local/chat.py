"""Turn messages into a model's prompt, and its tokens back into text."""

import re
from functools import cache
from logging import getLogger
from typing import Any

from inspect_ai.model import ChatMessage
from inspect_ai.util import warn_once

from persona_bias.core.errors import InputError
from persona_bias.solvers.local.checkpoint import Checkpoint

logger = getLogger(__name__)

_OPEN_REASONING = re.compile(r"(<(?:\w+:)?think(?:ing)?>|\[THINK\])\s*\Z")


class Chat:
    """A tokenizer and its chat template, with the user's options for that template."""

    def __init__(self, checkpoint: Checkpoint, options: dict[str, Any]) -> None:
        self.tokenizer, self.options = _tokenizer(checkpoint), options
        if not (self.tokenizer.chat_template or options.get("chat_template")):
            raise InputError(
                "It has no chat template. Use the model's instruction-tuned version, "
                "or give a template with -M chat_template=..."
            )
        template = self.tokenizer.get_chat_template(options.get("chat_template"))
        for name in options.keys() - {"chat_template", *re.findall(r"\w+", template)}:
            # One command may pass this to several models, of which only some can think.
            if name != "enable_thinking":
                raise InputError(
                    f"-M {name} is no option of this model's chat template, and local/ itself "
                    "takes only device, dtype, revision, trust_remote_code and chat_template."
                )
            warn_once(logger, f"The chat template of {checkpoint.source} ignores {name}.")

    def render(self, messages: list[ChatMessage]) -> str:
        """The whole prompt, as the model reads it."""
        parts = [part for message in messages for part in message.content_list]
        if kinds := {part.type for part in parts} - {"text", "reasoning"}:
            raise InputError(f"local/ reads only text, not {' or '.join(sorted(kinds))}.")
        turns = [{"role": message.role, "content": message.text} for message in messages]
        return str(
            self.tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True, **self.options
            )
        )

    def encode(self, prompt: str) -> tuple[int, ...]:
        """The prompt's tokens. The template has already put in the special ones."""
        return tuple(self.tokenizer.encode(prompt, add_special_tokens=False))

    def decode(self, tokens: list[int]) -> str:
        """The text, with special tokens, because some models mark their reasoning with those."""
        options = {"skip_special_tokens": False, "clean_up_tokenization_spaces": False}
        return str(self.tokenizer.decode(tokens, **options))


def opening(prompt: str) -> str:
    """The marker, if the template has opened the reasoning, which would else pass for an answer."""
    found = _OPEN_REASONING.search(prompt)
    return found.group() if found else ""


@cache
def _tokenizer(checkpoint: Checkpoint) -> Any:
    from transformers import AutoTokenizer

    return checkpoint.load(AutoTokenizer)
