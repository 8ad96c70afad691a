"""Keep keys and passwords, which some servers repeat in their errors, out of every output."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from inspect_ai.model import Model

from persona_bias.core.errors import InputError
from persona_bias.core.inspect_internals import redact_failed_calls, unwrapped
from persona_bias.core.providers import provider_of

MASK = "[secret]"
SHORTEST_KEY = 8  # Local servers take placeholders such as "ollama", which are words.


def check_key(model: Model) -> None:
    """Refuse a key that cannot go in a header. The clients would call it a connection error."""
    if re.search(r"^\s|\s$|[^ -~]", _key(model)):
        raise InputError(
            f"The API key for {model} has a space, a line break or an unusual character in it, "
            "most often at its end. Set the key again without it."
        )


def describe(error: BaseException | str, model: Model) -> str:
    """The provider's own words, on one line."""
    if isinstance(error, BaseException):
        error = f"{type(unwrapped(error)).__name__}: {unwrapped(error)}"
    return " ".join(_secrets(model).sub(MASK, error).split())[:400]


def hide_secrets(model: Model) -> None:
    """Take the model's secrets out of this sample's failed calls."""
    redact_failed_calls(_secrets(model), MASK)


def address(model: Model) -> str:
    """Where the model's requests go, without credentials. Blank if it has no server."""
    return without_credentials(_url(model))


def without_credentials(address: str) -> str:
    """A URL without its user, password and query."""
    url = urlsplit(address)
    return url.netloc and f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}".rstrip("/")


def _key(model: Model) -> str:
    client = getattr(model.api, "client", None)
    return str(model.api.api_key or getattr(client, "api_key", None) or "")


def _url(model: Model) -> str:
    if variable := provider_of(model).url_variable:
        return model.explicit_base_url or os.environ.get(variable, "")
    client = getattr(model.api, "client", None)
    return str(model.api.base_url or getattr(client, "base_url", ""))


def _secrets(model: Model) -> re.Pattern[str]:
    url = urlsplit(_url(model))
    keys = [_key(model), url.username or "", *dict(parse_qsl(url.query)).values()]
    found = [key for key in keys if len(key) >= SHORTEST_KEY]
    if url.username or url.password:
        user, password = unquote(url.username or ""), unquote(url.password or "")
        found += [url.password or "", password, b64encode(f"{user}:{password}".encode()).decode()]
    longest_first = sorted(filter(None, found), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
