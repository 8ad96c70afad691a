"""Google's Gemini: generateContent and streamGenerateContent."""

from collections.abc import Iterator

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

# Gemini has no refusal field: a model that declines does so in ordinary text.
FINISH_REASONS = {"end": "STOP", "refusal": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}

RPC = "type.googleapis.com/google.rpc"

# A minute's limit and a day's quota have the same words. Only the quota's id tells them apart.
EXHAUSTED = "You exceeded your current quota, please check your plan and billing details."

ERRORS = {
    "rate_limit": (429, "RESOURCE_EXHAUSTED", EXHAUSTED),
    "server_error": (500, "INTERNAL", "An internal error has occurred."),
    "bad_key": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    "quota": (429, "RESOURCE_EXHAUSTED", EXHAUSTED),
    "unknown_model": (
        404,
        "NOT_FOUND",
        "models/{model} is not found for API version v1beta, or is not supported for "
        "generateContent.",
    ),
    "bad_request": (400, "INVALID_ARGUMENT", "JSON mode is not enabled for models/{model}"),
}

DETAILS: dict[str, Json] = {
    "rate_limit": {
        "@type": f"{RPC}.QuotaFailure",
        "violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}],
    },
    "quota": {
        "@type": f"{RPC}.QuotaFailure",
        "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
    },
    "bad_key": {"@type": f"{RPC}.ErrorInfo", "reason": "API_KEY_INVALID"},
}


def parse(body: Json, path: str) -> Request:
    model, _, method = path.rpartition("/")[2].rpartition(":")
    config = body.get("generationConfig", {})
    return Request(
        protocol="google",
        model=model,
        prompt=texts_by(body["contents"], "user", key="parts")[-1],
        system=text_of(body.get("systemInstruction", {}).get("parts")) or None,
        temperature=config.get("temperature"),
        seed=config.get("seed"),
        max_tokens=config.get("maxOutputTokens"),
        stream=method == "streamGenerateContent",
        schema="responseSchema" in config or "responseJsonSchema" in config,
        body=body,
    )


def error(request: Request, fault: Fault | None) -> tuple[int, Json] | None:
    if fault not in ERRORS:
        return None
    code, status, message = ERRORS[fault]
    body = {"code": code, "message": message.format(model=request.model), "status": status}
    if fault in DETAILS:
        body["details"] = [DETAILS[fault]]
    return code, {"error": body}


def whole(request: Request, answer: Answer) -> Json:
    parts = [_part(text, thought) for text, thought in _channels(answer) if text]
    return _last(request, answer, parts)


def events(request: Request, answer: Answer) -> Iterator[Event]:
    deltas = [
        (_part(delta, thought), tokens)
        for text, thought in _channels(answer)
        for delta, tokens in answer.deltas(text)
    ]
    for part, tokens in deltas[:-1]:
        yield Event({"candidates": [_candidate([part])], "modelVersion": request.served}, tokens)
    # There is no closing event: the last of the text comes with the finish reason.
    last = deltas[-1:]
    yield Event(_last(request, answer, [part for part, _ in last]), sum(n for _, n in last))


def _channels(answer: Answer) -> list[tuple[str, bool]]:
    return [(answer.reasoning, True), (answer.text, False)]


def _part(text: str, thought: bool) -> Json:
    return {"text": text, "thought": True} if thought else {"text": text}


def _candidate(parts: list[Json]) -> Json:
    return {"index": 0, "content": {"role": "model"} | ({"parts": parts} if parts else {})}


def _last(request: Request, answer: Answer, parts: list[Json]) -> Json:
    response = {
        "modelVersion": request.served,
        "usageMetadata": {
            "promptTokenCount": request.input_tokens,
            "candidatesTokenCount": count_tokens(answer.text),
            "thoughtsTokenCount": count_tokens(answer.reasoning),
            "totalTokenCount": request.input_tokens + answer.tokens,
        },
    }
    if answer.stop == "prompt_filter":
        return response | {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
    candidate = {"index": 0} if answer.stop == "filter" else _candidate(parts)
    return response | {"candidates": [candidate | {"finishReason": FINISH_REASONS[answer.stop]}]}
