"""Ask a back end which weights it serves, and what it adds to a request by itself."""

import re
from typing import TYPE_CHECKING

from inspect_ai.model import Model

from persona_bias.core.providers import provider_of
from persona_bias.core.records import Backend
from persona_bias.core.text import shorten
from persona_bias.solvers.local.about import about

if TYPE_CHECKING:
    import ollama

OLLAMA_TOP_K = "40"  # Its documented default. Its OpenAI-style API has no way to set one.
# That API always overrides a model file's temperature and top-p. The others do not shape a draw.
_NOT_ADDED = re.compile(r"temperature|top_p|stop|num_(?!predict)\w+")


def backend_of(model: Model) -> Backend:
    """What the back end says of `model`. Blank if it has no way to say, or does not answer."""
    provider = provider_of(model)
    if provider.in_process:
        return about(model)
    if not provider.is_ollama:
        return Backend()
    digest = adds = ""
    try:
        with ollama_client(model) as client:
            digest = ollama_digest(client, model.name) or ""
            adds = _ollama_adds(client.show(model.name))
    except Exception:  # A proxy may pass on only the chat API. A server that is down shows later.
        pass
    return Backend(weights=digest, adds=adds)


def served_as(named: str, model: Model, backend: Backend) -> str:
    """Who answered: the model that a reply names, and its weights where the back end tells."""
    name = model.name if provider_of(model).in_process else named
    return f"{name}@{backend.weights}" if name and backend.weights else name


def ollama_client(model: Model) -> "ollama.Client":
    """A client for Ollama's own API, at the model's server and with its key."""
    import ollama  # Here, because importing it opens a client, which a proxy setting can break.

    host = re.sub("/v1/?$", "", model.api.base_url or "")
    key = model.api.api_key
    return ollama.Client(
        host, timeout=60, headers={"authorization": f"Bearer {key}"} if key != "ollama" else None
    )


def ollama_digest(client: "ollama.Client", name: str) -> str | None:
    """The digest of a model's weights, template and parameters. None if the server lacks it."""
    for listed in client.list().models:
        if str(listed.model).lower() in (name.lower(), f"{name.lower()}:latest"):
            return listed.digest or ""
    return None


def _ollama_adds(shown: "ollama.ShowResponse") -> str:
    parameters = {"top_k": OLLAMA_TOP_K} | dict(re.findall(r"(\w+) +(.+)", shown.parameters or ""))
    applied = [
        f"{name} {value}" for name, value in parameters.items() if not _NOT_ADDED.match(name)
    ]
    adds = f"It applies {', '.join(sorted(applied))}."
    system = re.search(r'^SYSTEM (?:"+(.*?)"+$|([^\n]*))', shown.modelfile or "", re.M | re.S)
    if not system:
        return adds
    words = shorten(system[1] or system[2] or "", 350)
    return f'Where there is no system message, the model file inserts "{words}". {adds}'
