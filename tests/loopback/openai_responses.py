"""OpenAI's Responses."""

from collections.abc import Iterator

from tests.loopback.exchange import Answer, Event, Json, Request, count_tokens, texts_by
from tests.loopback.openai_errors import error

__all__ = ["error", "events", "parse", "whole"]

INCOMPLETE_REASONS = {"length": "max_output_tokens", "filter": "content_filter"}


def parse(body: Json, path: str) -> Request:
    items = body["input"]
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    return Request(
        protocol="openai-responses",
        model=body["model"],
        prompt=texts_by(items, "user")[-1],
        system=body.get("instructions")
        or "\n".join(texts_by(items, "system", "developer"))
        or None,
        temperature=body.get("temperature"),
        seed=None,
        max_tokens=body.get("max_output_tokens"),
        stream=bool(body.get("stream")),
        schema="format" in body.get("text", {}),
        body=body,
    )


def whole(request: Request, answer: Answer) -> Json:
    reason = INCOMPLETE_REASONS.get(answer.stop)
    return _begun(request) | {
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "output": _items(answer),
        "usage": {
            "input_tokens": request.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": answer.tokens,
            "output_tokens_details": {"reasoning_tokens": count_tokens(answer.reasoning)},
            "total_tokens": request.input_tokens + answer.tokens,
        },
    }


def events(request: Request, answer: Answer) -> Iterator[Event]:
    for number, (kind, fields, tokens) in enumerate(_steps(request, answer)):
        name = f"response.{kind}"
        yield Event({"type": name, "sequence_number": number, **fields}, tokens, name)


def _steps(request: Request, answer: Answer) -> Iterator[tuple[str, Json, int]]:
    yield "created", {"response": _begun(request)}, 0
    yield "in_progress", {"response": _begun(request)}, 0
    response = whole(request, answer)
    for index, item in enumerate(response["output"]):
        parts = "summary" if item["type"] == "reasoning" else "content"
        (part,) = item[parts]
        part_event = "reasoning_summary_part" if parts == "summary" else "content_part"
        text_event = "reasoning_summary_text" if parts == "summary" else part["type"]
        key = "refusal" if part["type"] == "refusal" else "text"
        place = {"item_id": item["id"], "output_index": index, f"{parts}_index": 0}
        text_place = place | {"logprobs": []} if text_event == "output_text" else place

        opened = item | {parts: [], "status": "in_progress"}
        yield "output_item.added", {"output_index": index, "item": opened}, 0
        yield f"{part_event}.added", place | {"part": part | {key: ""}}, 0
        for delta, tokens in answer.deltas(part[key]):
            yield f"{text_event}.delta", text_place | {"delta": delta}, tokens
        yield f"{text_event}.done", text_place | {key: part[key]}, 0
        yield f"{part_event}.done", place | {"part": part}, 0
        yield "output_item.done", {"output_index": index, "item": item}, 0
    yield response["status"], {"response": response}, 0


def _begun(request: Request) -> Json:
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": request.served,
        "status": "in_progress",
        "error": None,
        "output": [],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }


def _items(answer: Answer) -> list[Json]:
    items: list[Json] = []
    if answer.reasoning:
        summary = {"type": "summary_text", "text": answer.reasoning}
        items.append({"id": "rs_1", "type": "reasoning", "summary": [summary]})
    cut_short = answer.stop in INCOMPLETE_REASONS
    if answer.text or not cut_short:
        refusal = {"type": "refusal", "refusal": answer.text}
        text = {"type": "output_text", "text": answer.text, "annotations": []}
        items.append(
            {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "status": "incomplete" if cut_short else "completed",
                "content": [refusal if answer.stop == "refusal" else text],
            }
        )
    return items
