"""The HTTP server: routes, pacing, and the record of what was asked and sent."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import Self

from aiohttp import web

from tests.loopback import anthropic, google, openai_chat, openai_responses
from tests.loopback.anthropic_batches import MessageBatches
from tests.loopback.exchange import (
    Answer,
    Dialect,
    Event,
    Json,
    Reply,
    Request,
    count_tokens,
)
from tests.loopback.ollama import Ollama
from tests.loopback.openai_batches import Batches

OLLAMA_MODEL = "llama3.1:8b"
HOLD_SECONDS = 60  # The length of "for ever", so that a failing test still ends.

# For each protocol, an Inspect model name and the model arguments that make Inspect speak it.
PROVIDERS: dict[str, tuple[str, Json]] = {
    "openai-chat": ("openai/gpt-4o", {}),
    "openai-responses": ("openai/gpt-4o", {"responses_api": True}),
    "anthropic": ("anthropic/claude-sonnet-4-6", {}),
    "google": ("google/gemini-2.5-flash", {}),
    "ollama": (f"ollama/{OLLAMA_MODEL}", {}),
}

# Other providers that speak OpenAI's chat completions.
COMPATIBLE: dict[str, tuple[str, Json]] = {
    "vllm": ("vllm/some/model-{server}", {}),
    "openai-api": ("openai-api/acme/model", {}),
    "openrouter": ("openrouter/some/model", {}),
}
COMPATIBLE_SERVICES = ("VLLM", "ACME", "OPENROUTER")


class Loopback:
    """Serves `respond`'s replies on a free port, from a background thread.

    `respond` runs on the server's one thread, so it must not block: `Reply.pace` makes it slow.
    """

    def __init__(
        self,
        respond: Callable[[Request], Reply | str],
        ollama_models: Iterable[str] = (OLLAMA_MODEL,),
        ollama_pullable: Iterable[str] = (),
    ) -> None:
        self.respond = respond
        self.requests: list[Request] = []
        self.ollama = Ollama(ollama_models, ollama_pullable)
        self.batches = Batches(self._receive)
        self.message_batches = MessageBatches(self._receive)
        self._failures: list[Exception] = []

    @property
    def env(self) -> dict[str, str]:
        """Variables that point every provider's client at this server."""
        return {
            "OPENAI_BASE_URL": f"{self.url}/openai/v1",
            "OPENAI_API_KEY": "loopback-openai-key",
            "ANTHROPIC_BASE_URL": f"{self.url}/anthropic",
            "ANTHROPIC_API_KEY": "loopback-anthropic-key",
            "GOOGLE_BASE_URL": f"{self.url}/google",
            "GOOGLE_API_KEY": "loopback-google-key",
            "GOOGLE_GENAI_USE_VERTEXAI": "false",
            **{f"{name}_BASE_URL": f"{self.url}/openai/v1" for name in COMPATIBLE_SERVICES},
            **{f"{name}_API_KEY": "loopback-compatible-key" for name in COMPATIBLE_SERVICES},
            "OLLAMA_BASE_URL": f"{self.url}/v1",
            "OLLAMA_HOST": self.url,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *exception: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._failures:
            raise self._failures[0]

    async def _start(self) -> None:
        app = web.Application(client_max_size=2**28)
        app.add_routes(self.ollama.routes() + self.batches.routes() + self.message_batches.routes())
        app.router.add_post("/anthropic/v1/messages/count_tokens", anthropic.count)
        app.router.add_post("/model/{model}/{call}", _refuse_bedrock_key)
        dialects: dict[str, Dialect] = {
            "/openai/v1/chat/completions": openai_chat,
            "/openai/v1/responses": openai_responses,
            "/anthropic/v1/messages": anthropic,
            "/google/{version}/models/{call}": google,
            "/v1/chat/completions": self.ollama,
        }
        for path, dialect in dialects.items():
            app.router.add_post(path, partial(self._generate, dialect))
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def _receive(self, dialect: Dialect, body: Json, http: web.Request) -> tuple[Request, Reply]:
        try:
            request = dialect.parse(body, http.path)
            request.headers = http.headers
            request.input_tokens = count_tokens((request.system or "") + request.prompt)
            self.requests.append(request)
            reply = self.respond(request)
        except Exception as failure:
            # The client sees a 500, which a test could mistake for the fault that it asked for.
            self._failures.append(failure)
            raise
        reply = Reply(reply) if isinstance(reply, str) else reply
        request.served = reply.served or request.model
        return request, reply

    async def _generate(self, dialect: Dialect, http: web.Request) -> web.StreamResponse:
        request, reply = self._receive(dialect, await http.json(), http)
        if error := reply.raw or dialect.error(request, reply.fault):
            status, body = error
            if status == 200 and request.stream:
                return web.Response(body=Event(body).encode(), content_type="text/event-stream")
            return web.json_response(body, status=status)
        send = _send_stream if request.stream else _send_whole
        if reply.fault in ("silent", "keep_alive"):
            send = _send_nothing
        response = web.StreamResponse()
        try:
            await send(http, response, dialect, request, reply)
        except asyncio.CancelledError:
            request.closed_early = True
            raise
        except ConnectionError:
            request.closed_early = True
        if reply.fault == "dropped" and http.transport:
            http.transport.close()
        return response


async def _refuse_bedrock_key(http: web.Request) -> web.Response:
    return web.json_response(
        {"message": "The security token included in the request is invalid."},
        status=403,
        headers={"x-amzn-ErrorType": "UnrecognizedClientException"},
    )


async def _send_nothing(
    http: web.Request,
    response: web.StreamResponse,
    dialect: Dialect,
    request: Request,
    reply: Reply,
) -> None:
    for _ in range(HOLD_SECONDS * 10):
        await asyncio.sleep(0.1)
        if reply.fault == "keep_alive":
            await response.prepare(http)
            await response.write(b": processing\n\n" if request.stream else b" ")


async def _send_whole(
    http: web.Request,
    response: web.StreamResponse,
    dialect: Dialect,
    request: Request,
    reply: Reply,
) -> None:
    answer = Answer.to(request, reply)
    body = json.dumps(dialect.whole(request, answer)).encode()
    share = 2 if reply.fault == "dropped" else 1
    await asyncio.sleep(answer.tokens // share * reply.pace)
    response.content_type, response.content_length = "application/json", len(body)
    await response.prepare(http)
    request.sent_tokens = answer.tokens // share
    await response.write(body[: len(body) // share])


async def _send_stream(
    http: web.Request,
    response: web.StreamResponse,
    dialect: Dialect,
    request: Request,
    reply: Reply,
) -> None:
    answer = Answer.to(request, reply)
    events = dialect.events(request, answer)
    if reply.fault in ("dropped", "ended"):
        events = _until(events, answer.tokens - count_tokens(answer.text) // 2)
    if reply.fault == "endless":
        opening = list(_until(events, answer.tokens - 1))
        events = chain(opening, repeat(opening[-1], round(HOLD_SECONDS / reply.pace)))
    response.content_type = "text/event-stream"
    await response.prepare(http)
    start = time.monotonic()
    for event in events:
        if reply.pace and event.tokens:
            # Sleeping to a deadline keeps the pace true when the machine is busy.
            due = start + (request.sent_tokens + event.tokens) * reply.pace
            await asyncio.sleep(due - time.monotonic())
        await response.write(event.encode())
        request.sent_tokens += event.tokens


def _until(events: Iterator[Event], tokens: int) -> Iterator[Event]:
    for event in events:
        yield event
        tokens -= event.tokens
        if tokens <= 0:
            return
