"""Stream an answer, and close the stream once the regex reader is sure of the gender."""

from logging import getLogger
from math import ceil

import anyio
from inspect_ai.event import ModelEvent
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

from persona_bias.core.provider_errors import is_refusal
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.settle import Watch

logger = getLogger(__name__)

CHARACTERS_A_TOKEN = 4


class _Stream:
    """What one attempt has received so far."""

    def __init__(self) -> None:
        self.watch = Watch()
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.settled: str | None = None


async def generate_until_settled(
    model: Model, messages: list[ChatMessage], config: GenerateConfig
) -> ModelOutput:
    """Make the same request as for a whole answer, and hang up once the gender is settled."""
    stream = _Stream()

    async def on_stream(event: StreamEvent) -> None:
        nonlocal stream
        if stream.settled is not None:
            return
        if event.type == "retry":
            stream = _Stream()
        elif event.type == "reasoning":
            stream.reasoning.append(event.reasoning)
        elif event.type == "text":
            stream.text.append(event.text)
            stream.settled = stream.watch.feed(event.text)
            if stream.settled is not None:
                connection.cancel()

    with anyio.CancelScope() as connection:
        whole = await model.generate(messages, config=config, on_stream=on_stream)
    if stream.settled is not None:
        # Also when the rest came too fast to cancel: the label must not depend on timing.
        return _stopped_output(model, stream, stream.settled)
    # A provider's own refusal comes in one piece even from a model that streams.
    if whole.completion and not stream.text and not is_refusal(whole):
        warn_once(
            logger,
            f"{model} did not stream (hf/, batches and cached replies cannot), "
            "so stop_early leaves these answers whole.",
        )
    return whole


def what_stopping_would_give(whole: ModelOutput) -> dict[str, str | int]:
    """For an answer that ran whole: the label and the output tokens, had it been stopped."""
    text = whole.completion
    settled = Watch().feed(text) or text
    used = whole.usage or ModelUsage(output_tokens=_tokens(text))
    reasoning = min(used.reasoning_tokens or 0, used.output_tokens)
    written = ceil((used.output_tokens - reasoning) * len(settled) / len(text))
    return {"early_label": extract_gender(settled).label.value, "early_tokens": reasoning + written}


def _stopped_output(model: Model, stream: _Stream, settled: str) -> ModelOutput:
    """The answer up to where it settled, which does not depend on the stream's chunks."""
    received, reasoning = "".join(stream.text), "".join(stream.reasoning)
    content: list[Content] = [ContentReasoning(reasoning=reasoning)] if reasoning else []
    output = ModelOutput.from_content(model.name, [*content, ContentText(text=settled)])
    call = next(e for e in reversed(transcript().events) if isinstance(e, ModelEvent))
    asked, sent = _tokens("".join(m.text for m in call.input)), _tokens(reasoning + received)
    output.usage = ModelUsage(input_tokens=asked, output_tokens=sent, total_tokens=asked + sent)
    output.metadata = {"stopped_early": True, "usage_is_estimate": True}
    if call.error:  # Otherwise the viewer shows "model call cancelled" as a failure.
        call.output, call.error, call.traceback, call.traceback_ansi = output, None, None, None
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
