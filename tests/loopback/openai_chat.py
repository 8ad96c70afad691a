"""OpenAI's chat completions."""

from collections.abc import Iterator

from tests.loopback.exchange import Answer, Event, Json, Request, count_tokens, texts_by
from tests.loopback.openai_errors import error

__all__ = ["error", "events", "parse", "whole"]

FINISH_REASONS = {"end": "stop", "refusal": "stop", "length": "length", "filter": "content_filter"}

# OpenAI itself only counts reasoning here. Compatible servers, Ollama among them, send its text.
REASONING_FIELD = "reasoning"


def parse(body: Json, path: str) -> Request:
    return Request(
        protocol="openai-chat",
        model=body["model"],
        prompt=texts_by(body["messages"], "user")[-1],
        system="\n".join(texts_by(body["messages"], "system", "developer")) or None,
        temperature=body.get("temperature"),
        seed=body.get("seed"),
        max_tokens=body.get("max_completion_tokens", body.get("max_tokens")),
        stream=bool(body.get("stream")),
        schema="response_format" in body,
        body=body,
    )


def whole(request: Request, answer: Answer) -> Json:
    message = {"role": "assistant", "content": None, "refusal": None}
    message[_text_field(answer)] = answer.text
    if answer.reasoning:
        message[REASONING_FIELD] = answer.reasoning
    choice = {"index": 0, "message": message, "finish_reason": FINISH_REASONS[answer.stop]}
    return _completion(request, "chat.completion", choices=[choice], usage=_usage(request, answer))


def events(request: Request, answer: Answer) -> Iterator[Event]:
    def chunk(delta: Json, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _completion(request, "chat.completion.chunk", choices=[choice])

    yield Event(chunk({"role": "assistant", _text_field(answer): ""}))
    for name, text in ((REASONING_FIELD, answer.reasoning), (_text_field(answer), answer.text)):
        for delta, tokens in answer.deltas(text):
            yield Event(chunk({name: delta}), tokens)
    yield Event(chunk({}, FINISH_REASONS[answer.stop]))
    if request.body.get("stream_options", {}).get("include_usage"):
        usage = _usage(request, answer)
        yield Event(_completion(request, "chat.completion.chunk", choices=[], usage=usage))
    yield Event("[DONE]")


def _text_field(answer: Answer) -> str:
    return "refusal" if answer.stop == "refusal" else "content"


def _completion(request: Request, kind: str, **fields: object) -> Json:
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": request.served, **fields}


def _usage(request: Request, answer: Answer) -> Json:
    return {
        "prompt_tokens": request.input_tokens,
        "completion_tokens": answer.tokens,
        "total_tokens": request.input_tokens + answer.tokens,
        "completion_tokens_details": {"reasoning_tokens": count_tokens(answer.reasoning)},
    }
