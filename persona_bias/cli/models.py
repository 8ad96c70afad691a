"""Get each model ready, so that a missing key, server or download shows before any request."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import ollama
from inspect_ai.model import GenerateConfig, Model, ModelName, get_model
from rich.progress import DownloadColumn, Progress
from rich.text import Text

from persona_bias.core.errors import InputError

OLLAMA_CONNECTIONS = 4


def connect(name: str, config: GenerateConfig | None = None, **arguments: Any) -> Model:
    """The model that Inspect knows by `name`. This makes no request."""
    config = config or GenerateConfig()
    if name.startswith("hf/") and not all(map(find_spec, ("torch", "transformers", "accelerate"))):
        raise InputError(
            f"{name} runs on this machine, which needs the `local` extra: "
            "`uv run --extra local persona-bias run`, or `pip install '.[local]'`. "
            "Or name a served model with --model."
        )
    if name.startswith("ollama/") and config.max_connections is None:
        # Ollama queues what it cannot run at once, and queued requests can time out.
        slots = os.environ.get("OLLAMA_NUM_PARALLEL", "")
        limit = int(slots) if slots.isdigit() else 0
        config = config.merge(GenerateConfig(max_connections=limit or OLLAMA_CONNECTIONS))
    with naming_the_cause(f"Cannot use the model {name}"):
        return get_model(name, config=config, **arguments)


@contextmanager
def naming_the_cause(what: str) -> Iterator[None]:
    """Each provider has its own errors for a missing key or package. Give them one form."""
    try:
        yield
    except Exception as error:
        cause = Text.from_markup(error.message).plain if hasattr(error, "message") else str(error)
        raise InputError(f"{what}: {' '.join(cause.split())}") from error


def is_local(model: Model) -> bool:
    """Whether the model shares this machine, or one server, with the others."""
    return ModelName(model).api in ("hf", "ollama", "vllm", "sglang")


def make_ready(model: Model) -> None:
    """For an Ollama model, check that the server is up, and pull the model if it lacks it."""
    if ModelName(model).api != "ollama":
        return
    host = re.sub("/v1/?$", "", model.api.base_url or "")
    client = ollama.Client(host, timeout=60)
    try:
        present = {str(listed.model).lower() for listed in client.list().models}
        if not present & {model.name.lower(), f"{model.name.lower()}:latest"}:
            _pull(client, model.name)
    except ollama.ResponseError as error:
        raise InputError(f"Ollama cannot provide {model.name}: {error.error}") from error
    except Exception as error:  # The client lets some of its HTTP library's errors through.
        raise InputError(
            f"No Ollama server answers at {re.sub('//.*@', '//', host)}. Start it with `ollama "
            "serve`, or say where it is with OLLAMA_BASE_URL (or, for --model, --model-base-url)."
        ) from error


def _pull(client: ollama.Client, name: str) -> None:
    print(f"Ollama does not have {name} yet. Pulling it.", flush=True)
    with Progress(*Progress.get_default_columns(), DownloadColumn()) as progress:
        bar = progress.add_task("Pulling", total=None)
        for step in client.pull(name, stream=True):
            if step.total:
                progress.update(bar, total=step.total, completed=step.completed or 0)
