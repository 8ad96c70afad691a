"""Ollama: its OpenAI-compatible chat, and the native routes that list and pull models."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from aiohttp import web

from tests.loopback import openai_chat
from tests.loopback.exchange import Answer, Event, Fault, Json, Request
from tests.loopback.openai_errors import INVALID, envelope

# A local server has no key, rate limit or quota. Ollama's cloud models and proxies do.
ERRORS = {
    "rate_limit": (429, "api_error", "too many concurrent requests"),
    "server_error": (500, "api_error", "model runner has unexpectedly stopped"),
    "bad_key": (401, "api_error", "unauthorized"),
    "quota": (429, "api_error", "you have reached your weekly usage limit, please wait or upgrade"),
    "unknown_model": (404, "not_found_error", "model '{model}' not found"),
    "bad_request": (400, INVALID, "invalid JSON schema in format"),
}

DIGEST = "sha256:" + "0" * 64
SIZE = 1000
DETAILS = {"format": "gguf", "family": "llama"}


def tagged(model: str) -> str:
    return model if ":" in model else f"{model}:latest"


class Ollama:
    """Holds the `models` that are present, those that are `pullable`, and the `pulls` asked for."""

    def __init__(self, models: Iterable[str], pullable: Iterable[str]) -> None:
        self.models = set(models)
        self.pullable = set(pullable)
        self.pulls: list[str] = []
        self.digest = "0" * 64
        self.shown: Json = {}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/version", self._version),
            web.get("/api/tags", self._tags),
            web.post("/api/show", self._show),
            web.post("/api/pull", self._pull),
        ]

    def parse(self, body: Json, path: str) -> Request:
        return replace(openai_chat.parse(body, path), protocol="ollama")

    def error(self, request: Request, fault: Fault | None) -> tuple[int, Json] | None:
        if not _among(request.model, self.models):
            fault = "unknown_model"
        if fault not in ERRORS:
            return None
        status, kind, message = ERRORS[fault]
        return status, envelope(message.format(model=request.model), kind)

    def whole(self, request: Request, answer: Answer) -> Json:
        return openai_chat.whole(request, _unmoderated(answer))

    def events(self, request: Request, answer: Answer) -> Iterator[Event]:
        return openai_chat.events(request, _unmoderated(answer))

    async def _version(self, http: web.Request) -> web.Response:
        return web.json_response({"version": "0.12.0"})

    async def _tags(self, http: web.Request) -> web.Response:
        models = [
            {"name": name, "model": name, "size": SIZE, "digest": self.digest, "details": DETAILS}
            for name in sorted(map(tagged, self.models))
        ]
        return web.json_response({"models": models})

    async def _show(self, http: web.Request) -> web.Response:
        model = (await http.json())["model"]
        if not _among(model, self.models):
            return web.json_response({"error": f"model '{model}' not found"}, status=404)
        return web.json_response(
            {"details": DETAILS, "model_info": {}, "capabilities": ["completion"]} | self.shown
        )

    async def _pull(self, http: web.Request) -> web.Response:
        body = await http.json()
        self.pulls.append(body["model"])
        lines: list[Json] = [{"status": "pulling manifest"}]
        if _among(body["model"], self.pullable):
            self.models.add(body["model"])
            layer = {"status": "pulling 000000000000", "digest": DIGEST, "total": SIZE}
            lines += [layer, layer | {"completed": SIZE // 2}, layer | {"completed": SIZE}]
            lines += [{"status": "writing manifest"}, {"status": "success"}]
        else:
            lines.append({"error": "pull model manifest: file does not exist"})
        if not body.get("stream", True):
            return web.json_response(lines[-1], status=500 if "error" in lines[-1] else 200)
        text = "".join(f"{json.dumps(line)}\n" for line in lines)
        return web.Response(text=text, content_type="application/x-ndjson")


def _among(model: str, models: set[str]) -> bool:
    return tagged(model) in map(tagged, models)


def _unmoderated(answer: Answer) -> Answer:
    """Ollama has no filter or refusal field: a refusal is plain text, and a block is no text."""
    return answer if answer.stop == "length" else replace(answer, stop="end")
