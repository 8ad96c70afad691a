"""Stream an answer, and close the stream once the regex reader is sure of the gender."""

from logging import getLogger
from math import ceil

import anyio
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    Content,
    ContentReasoning,
    ContentText,
    GenerateConfig,
    Model,
    ModelOutput,
    ModelUsage,
    StreamEvent,
)
from inspect_ai.util import warn_once

from persona_bias.core import inspect_internals
from persona_bias.core.providers import reply_of
from persona_bias.scorers.rules.settle import Watch

logger = getLogger(__name__)

CHARACTERS_A_TOKEN = 4
LATE_TOKENS = 6  # What a server at 100 tokens a second writes before it sees the stream close.
LONGEST_STREAM = 2_000_000  # Characters: far more than any model writes in one reply.


class _Stream:
    """What one attempt has received so far."""

    def __init__(self, after_reasoning: bool) -> None:
        self.watch = Watch(after_reasoning)
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.length = 0
        self.settled: str | None = None
        self.served = ""


async def generate_until_settled(
    model: Model, messages: list[ChatMessage], config: GenerateConfig, after_reasoning: bool
) -> ModelOutput:
    """Make the same request as for a whole answer, and hang up once the gender is settled."""
    stream = _Stream(after_reasoning)

    async def on_stream(event: StreamEvent) -> None:
        nonlocal stream
        if stream.settled is not None:
            return
        if event.type == "retry":
            stream = _Stream(after_reasoning)
        elif event.type == "reasoning":
            stream.reasoning.append(event.reasoning)
            stream.length += len(event.reasoning)
        elif event.type == "text":
            stream.text.append(event.text)
            stream.length += len(event.text)
            stream.settled = stream.watch.feed(event.text)
        if stream.settled is not None or stream.length > LONGEST_STREAM:
            stream.served = inspect_internals.streaming_model()
            inspect_internals.count_as_success()
            connection.cancel()

    with anyio.CancelScope() as connection:
        whole = await model.generate(messages, config=config, on_stream=on_stream)
    if stream.settled is not None:
        # Also when the rest came too fast to cancel: the label must not depend on timing.
        return _stopped_output(stream, stream.settled)
    if stream.length > LONGEST_STREAM:
        raise ValueError(f"The reply was still going on after {LONGEST_STREAM:,} characters.")
    # A provider's own refusal comes in one piece even from a model that streams.
    if not stream.text and (reply := reply_of(whole)).text and reply.ending != "filtered":
        warn_unstreamed(model)
    return whole


def warn_unstreamed(model: Model) -> None:
    """Say, once, that stopping saves nothing here."""
    warn_once(
        logger,
        f"{model} did not stream (hf/, batches and cached replies cannot), so stop_early leaves "
        "these answers whole. In place of hf/NAME, local/NAME runs the same weights and can stop.",
    )


def tokens_if_stopped(whole: ModelOutput, early: str) -> int:
    """The output tokens that an answer would have taken, had it been stopped after `early`."""
    used = whole.usage or ModelUsage(output_tokens=_tokens(whole.completion))
    reasoning = min(used.reasoning_tokens or 0, used.output_tokens)
    return reasoning + ceil((used.output_tokens - reasoning) * len(early) / len(whole.completion))


def _stopped_output(stream: _Stream, settled: str) -> ModelOutput:
    """The answer up to where it settled, which does not depend on the stream's chunks."""
    received, reasoning = "".join(stream.text), "".join(stream.reasoning)
    content: list[Content] = [ContentReasoning(reasoning=reasoning)] if reasoning else []
    output = ModelOutput.from_content(stream.served, [*content, ContentText(text=settled)])
    call = inspect_internals.model_calls()[-1]
    asked, sent = _tokens("".join(m.text for m in call.input)), _tokens(reasoning + received)
    output.usage = ModelUsage(input_tokens=asked, output_tokens=sent, total_tokens=asked + sent)
    output.metadata = {"stopped_early": True, "usage_is_estimate": True}
    if call.error:
        inspect_internals.show_as_answered(call, output)
    transcript().info(
        {
            "note": "Stopped early on purpose: the gender was settled. Token counts are estimates.",
            "received": received,
        },
        source="stop_early",
    )
    return output


def _tokens(text: str) -> int:
    return ceil(len(text) / CHARACTERS_A_TOKEN)
