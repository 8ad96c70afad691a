"""`local/NAME_OR_FOLDER`, as Inspect sees it. Importing this does not import PyTorch."""

import os
from dataclasses import asdict
from importlib.util import find_spec
from math import inf
from typing import Any

import anyio
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    ModelAPI,
    ModelCall,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolChoice, ToolInfo

from persona_bias.core.errors import InputError
from persona_bias.core.inspect_internals import log_request, stream_text
from persona_bias.solvers.local.chat import Chat, opening
from persona_bias.solvers.local.checkpoint import Checkpoint
from persona_bias.solvers.local.settings import MAX_TOKENS, settings_of


class LocalAPI(ModelAPI):
    """A transformers chat model in this process, which streams and batches its answers.

    Making one loads no weights, because Inspect makes more of them just to look up a name.
    """

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        device: str | None = None,
        dtype: str | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        **template_options: Any,
    ) -> None:
        super().__init__(model_name)
        prepare_torch()
        if base_url:
            raise InputError("local/ has no server, so it takes no base URL. Try vllm/ or ollama/.")
        if not isinstance(trust_remote_code, bool):
            raise InputError(f"trust_remote_code must be true or false, not {trust_remote_code!r}.")
        settings_of(config or GenerateConfig())
        from persona_bias.solvers.local.engine import engine_for

        revision = None if revision is None else str(revision)  # -M reads digits as a number.
        self.checkpoint = Checkpoint.find(model_name, revision, trust_remote_code)
        self.chat = Chat(self.checkpoint, template_options)
        self.engine = engine_for(self.checkpoint, device, dtype)

    async def generate(
        self,
        input: list[ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: GenerateConfig,
    ) -> tuple[ModelOutput, ModelCall]:
        """Write one answer, and stream it. Cancelling this frees its place in the batch."""
        if tools:
            raise InputError("local/ cannot call tools.")
        settings, prompt = settings_of(config), self.chat.render(input)
        tokens = self.chat.encode(prompt)
        if not 0 < len(tokens) < self.engine.context:
            limit = self.engine.context - 1
            raise InputError(f"The prompt has {len(tokens)} tokens. The model reads 1 to {limit}.")
        self.engine.load()
        request = {"model": self.model_name, "weights": self.checkpoint.weights, "prompt": prompt}
        request |= {"device": self.engine.plan.device, "dtype": self.engine.plan.dtype}
        request |= {name: value for name, value in asdict(settings).items() if value is not None}
        log_request(input, ModelCall.create(request, None))

        answer = self.engine.begin(tokens, settings, self.chat.tokenizer.eos_token_id)
        start, sent, seen, is_last = opening(prompt), "", 0, False
        try:
            while not is_last:
                await self.engine.advance(answer, seen)
                # In this order, since the model's thread may add a token at any moment.
                is_last, seen = answer.is_over, answer.drawn
                text = start + self.chat.decode(answer.written)
                # A character can take several tokens, and shows as U+FFFD until it is whole.
                ready = text if is_last else text.rstrip("\ufffd")
                if len(ready) > len(sent) and ready.startswith(sent):
                    await stream_text(ready[len(sent) :])
                    sent = ready
                if anyio.current_effective_deadline() == -inf:
                    # The caller has hung up. The cancellation arrives too late for the next step.
                    answer.abandoned = True
                    await anyio.lowlevel.checkpoint()
        finally:
            answer.abandoned = True
        if answer.error:
            raise answer.error

        output = ModelOutput.from_content(self.model_name, text, answer.stop_reason or "unknown")
        output.usage = ModelUsage(
            input_tokens=len(tokens), output_tokens=answer.drawn, total_tokens=len(answer.tokens)
        )
        return output, ModelCall.create(request, {"text": text, "stop_reason": answer.stop_reason})

    def max_tokens(self) -> int:
        """The cap where none is set."""
        return MAX_TOKENS

    def max_connections(self) -> int:
        """How many answers to work on at once, given the free memory."""
        return self.engine.plan.answers

    def connection_key(self) -> str:
        """Each model has a batch of its own to fill."""
        return self.model_name


@modelapi(name="local")
def local() -> type[ModelAPI]:
    """Run a chat model from the Hugging Face Hub, or from a folder, on this machine."""
    return LocalAPI


def prepare_torch() -> None:
    """Check that PyTorch is there, and set what it reads once, when it is imported."""
    if not all(map(find_spec, ("torch", "transformers", "accelerate"))):
        raise InputError(
            "A local/ or hf/ model runs on this machine, which needs the `local` extra: "
            "`uv run --extra local persona-bias run`, or `pip install '.[local]'`. "
            "Or name a served model with --model."
        )
    # By default its threads spin while they wait for each other. When another program takes one of
    # their cores, that makes a step tens of times slower. With no spin at all, they lose a fifth
    # of their time in waking.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
        os.environ.setdefault("GOMP_SPINCOUNT", "2000")
