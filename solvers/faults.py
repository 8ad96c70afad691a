"""What a failed request means: whether to ask again, and whether a persona may have been lost."""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from inspect_ai.model import Model, ModelOutput

from persona_bias.core import providers
from persona_bias.core.inspect_internals import (
    model_calls,
    reply_body,
    status_of,
    timed_out,
    unwrapped,
    would_retry,
)
from persona_bias.core.secrets import describe

# The bases of httpx's, aiohttp's and Python's own errors for a connection.
_CONNECTION_ERRORS = {"TransportError", "ClientPayloadError", "ConnectionError"}


class Kind(Enum):
    """How a request failed."""

    BUSY = auto()  # A rate limit.
    TRANSPORT = auto()  # A server error, or a connection that dropped.
    TIMED_OUT = auto()
    FILTERED = auto()  # This is the provider's answer, and asking again would hide it.
    LASTING = auto()  # Every later request would meet it too.
    OTHER = auto()


@dataclass(frozen=True)
class Fault:
    """One failed request."""

    kind: Kind
    words: str  # The provider's own.
    cause: str = ""  # Of a lasting fault, in our words.

    @property
    def in_transport(self) -> bool:
        """Whether the fault cannot have depended on the persona that was being written."""
        return self.kind in (Kind.BUSY, Kind.TRANSPORT)


def fault_of(error: Exception, model: Model) -> Fault:
    """What an error from this sample's last call means."""
    if timed_out(error):
        return Fault(Kind.TIMED_OUT, f"{unwrapped(error)} Raise it with --attempt-timeout SECONDS.")
    root, response = unwrapped(error), reply_body()
    words = describe(error, model)
    if providers.sent_as_chunks(response) or "input_type=list" in str(root):
        cause = (
            "The server sends a reply's content as a list of chunks, which this provider cannot "
            "read. Use Inspect's own provider for that service, such as mistral/"
        )
        return Fault(Kind.LASTING, words, cause)
    if isinstance(root, Exception) and model.api.is_auth_failure(root):
        # Inspect retries where it can renew the credentials.
        kind = Kind.TRANSPORT if would_retry(error) else Kind.LASTING
        return Fault(kind, words, providers.BAD_KEY)
    code, status = getattr(root, "code", None), status_of(root)
    if not (isinstance(status, int) and status >= 400) and (
        carried := _carried_error(response, model)
    ):
        return carried  # The error that was raised is only the client's surprise at that reply.
    dropped = not _CONNECTION_ERRORS.isdisjoint(base.__name__ for base in type(root).__mro__)
    return _classify(status, f"{code} {root}", words, dropped or would_retry(error))


def fault_in(output: ModelOutput, model: Model) -> Fault | None:
    """What is wrong with a reply that came with no error, if anything."""
    request, response = last_exchange()
    if providers.reply_of(output).ending == "filtered":
        return None
    if providers.stopped_by_a_filter(response):
        return Fault(Kind.FILTERED, "A filter ended the reply.")
    if carried := _carried_error(response, model):
        return carried
    if output.choices and providers.broke_off(model, output, request, response):
        return Fault(Kind.TRANSPORT, "The reply kept ending before the answer did.")
    return None


def last_exchange() -> tuple[dict[str, Any], dict[str, Any]]:
    """The raw request and response of this sample's last call, as far as Inspect keeps them."""
    call = next((event.call for event in model_calls()[-1:]), None)
    return (call.request, call.response or {}) if call else ({}, {})


def _carried_error(response: dict[str, Any], model: Model) -> Fault | None:
    """An error in the body of a 200, as gateways send one once they have begun to reply."""
    error = response.get("error") or providers.first_choice(response).get("error")
    if not error:
        return None
    text = json.dumps(error, ensure_ascii=False)
    status = error.get("code") if isinstance(error, dict) else None
    return _classify(status, text, describe(f"The server sent an error: {text}", model), False)


def _classify(status: object, text: str, words: str, passing: bool) -> Fault:
    status = int(str(status)) if str(status).isdigit() else None
    if providers.BUSY.search(text):
        return Fault(Kind.BUSY, words)
    for cause, (statuses, wording) in providers.LASTING.items():
        if status in statuses or re.search(wording, text):
            return Fault(Kind.LASTING, words, cause)
    if providers.FILTERED.search(text):
        return Fault(Kind.FILTERED, words)
    if status and 400 <= status < 600:
        busy, passing = status == 429, status == 408 or status >= 500
    else:
        busy = bool(providers.RATE_LIMIT.search(text))
        passing = passing or bool(providers.OUTAGE.search(text))
    return Fault(Kind.BUSY if busy else Kind.TRANSPORT if passing else Kind.OTHER, words)
