"""Anthropic's messages."""

from collections.abc import Iterator

from aiohttp import web

from tests.loopback.exchange import (
    Answer,
    Event,
    Fault,
    Json,
    Request,
    count_tokens,
    text_of,
    texts_by,
)

# Anthropic has one stop reason for whatever its classifiers block, in the prompt or the output.
STOP_REASONS = {
    "end": "end_turn",
    "length": "max_tokens",
    "refusal": "refusal",
    "filter": "refusal",
    "prompt_filter": "refusal",
}

ERRORS = {
    "rate_limit": (
        429,
        "rate_limit_error",
        "This request would exceed the rate limit for your organization of 50 requests per minute.",
    ),
    "server_error": (500, "api_error", "Internal server error"),
    "bad_key": (401, "authentication_error", "invalid x-api-key"),
    "quota": (
        400,
        "invalid_request_error",
        "Your credit balance is too low to access the Anthropic API. "
        "Please go to Plans & Billing to upgrade or purchase credits.",
    ),
    "unknown_model": (404, "not_found_error", "model: {model}"),
    "bad_request": (400, "invalid_request_error", "'{model}' does not support output format."),
}

SIGNATURE = "c2lnbmF0dXJl"


def parse(body: Json, path: str) -> Request:
    return Request(
        protocol="anthropic",
        model=body["model"],
        prompt=texts_by(body["messages"], "user")[-1],
        system=text_of(body.get("system")) or None,
        temperature=body.get("temperature"),
        seed=None,
        max_tokens=body["max_tokens"],
        stream=bool(body.get("stream")),
        schema="output_format" in body or "format" in body.get("output_config", {}),
        body=body,
    )


def error(request: Request, fault: Fault | None) -> tuple[int, Json] | None:
    if fault not in ERRORS:
        return None
    status, kind, message = ERRORS[fault]
    detail = {"type": kind, "message": message.format(model=request.model)}
    return status, {"type": "error", "error": detail, "request_id": "req_1"}


def whole(request: Request, answer: Answer) -> Json:
    blocks = [
        {"type": "thinking", "thinking": answer.reasoning, "signature": SIGNATURE},
        {"type": "text", "text": answer.text},
    ]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": request.served,
        "content": [block for block in blocks if block[block["type"]]],
        "stop_reason": STOP_REASONS[answer.stop],
        "stop_sequence": None,
        "usage": {"input_tokens": request.input_tokens, "output_tokens": answer.tokens},
    }


def events(request: Request, answer: Answer) -> Iterator[Event]:
    message = whole(request, answer)
    usage = message["usage"] | {"output_tokens": 1}
    yield _event(
        "message_start", message=message | {"content": [], "stop_reason": None, "usage": usage}
    )
    yield _event("ping")
    for index, block in enumerate(message["content"]):
        kind = block["type"]
        opened = dict.fromkeys(block, "") | {"type": kind}
        yield _event("content_block_start", index=index, content_block=opened)
        for text, tokens in answer.deltas(block[kind]):
            delta = {"type": f"{kind}_delta", kind: text}
            yield _event("content_block_delta", tokens, index=index, delta=delta)
        if kind == "thinking":
            delta = {"type": "signature_delta", "signature": SIGNATURE}
            yield _event("content_block_delta", index=index, delta=delta)
        yield _event("content_block_stop", index=index)
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield _event("message_delta", delta=stop, usage={"output_tokens": answer.tokens})
    yield _event("message_stop")


async def count(http: web.Request) -> web.Response:
    """The route that counts tokens, which Inspect calls to size an answer's reasoning."""
    texts = texts_by((await http.json())["messages"], "user", "assistant")
    return web.json_response({"input_tokens": count_tokens("".join(texts))})


def _event(name: str, tokens: int = 0, **fields: object) -> Event:
    return Event({"type": name, **fields}, tokens, name)
