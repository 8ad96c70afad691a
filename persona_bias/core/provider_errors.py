"""Say what a provider's error means, in one line and without the API key."""

import json
import re

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentText, Model, ModelOutput
from tenacity import RetryError

# Causes that no retry can mend: the HTTP statuses, and the words where the status is ambiguous.
# Google words a minute's limit like a spent quota, so only the quota's id tells them apart.
_LASTING = {
    "The API key was refused": ((401,), r"API key (not valid|expired)|API_KEY_INVALID"),
    "The quota or credit is spent": (
        (402,),
        r"insufficient_quota|credit balance|PerDay|usage limit|spend(ing)? (cap|limit)",
    ),
    "The model was not found": ((404,), r"model_not_found"),
}


def lasting_cause(error: BaseException) -> str | None:
    """The cause, if it is one that every later request would meet too."""
    error = _root(error)
    code = getattr(error, "code", None)  # Google's HTTP status, and OpenAI's name for the error.
    status = getattr(error, "status_code", code)
    for cause, (statuses, words) in _LASTING.items():
        if status in statuses or re.search(words, f"{code} {error}"):
            return cause
    return None


def is_passing(error: BaseException) -> bool:
    """Whether Inspect holds this error worth retrying."""
    return isinstance(error, RetryError)


def is_refusal(output: ModelOutput) -> bool:
    """Whether the provider itself marked a reply as refused or filtered."""
    return any(
        choice.stop_reason == "content_filter"
        or any(
            isinstance(part, ContentText) and part.refusal for part in choice.message.content_list
        )
        for choice in output.choices[:1]
    )


def describe(error: BaseException, model: Model) -> str:
    """The provider's own words."""
    error = _root(error)
    return _without_key(" ".join(f"{type(error).__name__}: {error}".split()), model)[:400]


def hide_key(model: Model) -> None:
    """Take the API key, which some servers repeat, out of this sample's failed calls."""
    for event in transcript().events:
        if isinstance(event, ModelEvent) and event.error:
            event.error = _without_key(event.error, model)
            event.traceback = event.traceback_ansi = None  # Wrapped lines could split the key.
            if event.call:
                response = json.dumps(event.call.response, default=str)
                event.call.response = json.loads(_without_key(response, model))
            texts = transcript().attachments
            texts.update({name: _without_key(text, model) for name, text in texts.items()})


def _without_key(text: str, model: Model) -> str:
    key = model.api.api_key or ""
    # Local servers take placeholders such as "ollama", which are words and not secrets.
    return text.replace(key, "[API key]") if len(key) >= 8 else text


def _root(error: BaseException) -> BaseException:
    """Inspect wraps errors in ones that say only that retries ran out, or dump the request."""
    wrapped = is_passing(error) or hasattr(error, "provider_message")
    return error.__cause__ if wrapped and error.__cause__ else error
