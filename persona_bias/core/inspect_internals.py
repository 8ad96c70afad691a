"""Every use of Inspect that its public API does not offer.

tests/core/test_inspect_internals.py has a test for each, which fails if Inspect changes it.
"""

import inspect
import re
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import fsspec
from inspect_ai._util.error import PrerequisiteError
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.log._samples import sample_active
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelCall,
    ModelOutput,
    StreamTextEvent,
)
from inspect_ai.model._stream import model_stream_requested, report_model_stream_delta
from inspect_ai.util._concurrency import _active_controller
from pydantic_core import from_json
from rich.markup import render
from tenacity import RetryError

_MODEL_FIELD = re.compile(rb'"model"\s*:\s*"([^"\\]+)"')
_OPENING_BYTES = 100_000
_opening: ContextVar[bytearray | None] = ContextVar("opening of the reply", default=None)


def run_settings(model: Model) -> GenerateConfig:
    """The running task's settings. `model.config` misses those given to `eval()` beside it."""
    return model._resolve_config(None)


def running_eval() -> str:
    """The id of the eval that this sample is part of."""
    sample = sample_active()
    return sample.eval_id if sample else ""


def unwrapped(error: BaseException) -> BaseException:
    """The provider's own error. Inspect's says only that retries ran out, or dumps the request."""
    wrapped = would_retry(error) or hasattr(error, "provider_message")
    return error.__cause__ if wrapped and error.__cause__ else error


def plain_message(error: BaseException) -> str:
    """An error's text. Inspect writes those for a missing key or package in Rich's markup."""
    return render(str(error.message)).plain if isinstance(error, PrerequisiteError) else str(error)


def would_retry(error: BaseException) -> bool:
    """Whether Inspect holds this error worth retrying."""
    return isinstance(error, RetryError)


def timed_out(error: BaseException) -> bool:
    """Whether `attempt_timeout` ended the request."""
    return type(unwrapped(error)).__name__ == "AttemptTimeoutError"


def status_of(error: BaseException) -> object:
    """An error's HTTP status. In an Anthropic batch only its class has it: the error says 500."""
    own = getattr(error, "status_code", getattr(error, "code", None))
    return getattr(type(error), "status_code", None) or own


def never_resubmit_rejections(model: Model) -> None:
    """Keep Inspect from taking a request that a batch rejected for a server error."""
    if "should_retry" not in vars(model.api):
        retries = model.api.should_retry
        rejected = (400, 401, 403, 404)
        vars(model.api)["should_retry"] = lambda e: status_of(e) not in rejected and retries(e)


def model_calls() -> list[ModelEvent]:
    """This sample's calls so far. They are the log's own objects, so a change is logged too."""
    return [event for event in transcript().events if isinstance(event, ModelEvent)]


def log_request(messages: list[ChatMessage], call: ModelCall) -> None:
    """From inside a provider: log a request at once, since a stopped answer returns nothing."""
    for event in reversed(model_calls()):
        if event.pending and event.input[-1].id == messages[-1].id:
            event.call = event.call or call
            return


def show_as_answered(call: ModelEvent, output: ModelOutput) -> None:
    """Keep the viewer from showing a stream that we closed as a failed call."""
    call.output, call.error, call.traceback, call.traceback_ansi = output, None, None, None


def redact_failed_calls(secrets: re.Pattern[str], mask: str) -> None:
    """Take `secrets` out of this sample's failed calls, before they are logged."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: clean(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(clean, value))
        return secrets.sub(mask, value) if isinstance(value, str) else value

    for call in model_calls():
        if call.error or (call.call and call.call.error):
            call.error, call.output.error = clean(call.error), clean(call.output.error)
            call.traceback = call.traceback_ansi = None  # Wrapped lines could split a secret.
            if call.call:
                call.call.response = clean(call.call.response)
            texts = transcript().attachments
            texts.update({name: clean(text) for name, text in texts.items()})


async def stream_text(text: str) -> None:
    """From inside a provider, pass new text to the caller's `on_stream`, if there is one."""
    if model_stream_requested():
        await report_model_stream_delta(StreamTextEvent(text=text))


@contextmanager
def listening_to(model: Model) -> Iterator[None]:
    """Keep the opening of the raw reply, for `streaming_model` and `reply_body`."""
    client = getattr(getattr(model.api, "client", None), "_client", None)
    hooks = getattr(client, "event_hooks", {}).get("response")
    if hooks is not None and _keep_opening not in hooks:
        hooks.append(_keep_opening)
    token = _opening.set(bytearray())
    try:
        yield
    finally:
        _opening.reset(token)


def count_as_success() -> None:
    """From inside `on_stream`: a call that we cancel must still let the connection limit grow."""
    if controller := _active_controller.get():
        controller.notify_success()


async def wake(model: Model) -> None:
    """Have a provider that connects only on its first request, as vLLM's does, connect now."""
    if start := getattr(model.api, "_ensure_server_started", None):
        await start()


def reply_body() -> dict[str, Any]:
    """The JSON of the last reply. Where Inspect cannot read one, it logs only its own error."""
    try:
        body = from_json(bytes(_opening.get() or b""))
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def streaming_model() -> str:
    """From inside `on_stream`: the model that the stream names, which its events leave out."""
    if named := _MODEL_FIELD.search(_opening.get() or b""):
        return named[1].decode("utf-8", "replace")
    # Google's client is made anew for each request, but its chunk is among our callers' variables.
    frame = inspect.currentframe()
    while frame:
        if version := getattr(frame.f_locals.get("chunk"), "model_version", None):
            return str(version)
        frame = frame.f_back
    return ""


async def _keep_opening(response: Any) -> None:
    opening, read = _opening.get(), response.aiter_bytes
    if opening is None:
        return

    async def read_and_keep(*arguments: Any) -> AsyncIterator[bytes]:
        opening.clear()
        async for data in read(*arguments):
            if len(opening) < _OPENING_BYTES:
                opening.extend(data)
            yield data

    response.aiter_bytes = read_and_keep


def raw_samples(location: str, wanted: Collection[tuple[str, int]]) -> Iterator[dict[str, Any]]:
    """The JSON of some samples of an .eval log, by id and epoch.

    Inspect's readers validate every event, which takes several times as long.
    """
    with fsspec.open(location, expand=False) as file, ZipFile(BytesIO(file.read())) as archive:
        for sample_id, epoch in wanted:
            yield from_json(archive.read(f"samples/{sample_id}_epoch_{epoch}.json"))
