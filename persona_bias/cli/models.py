"""Get each model ready, so that a missing key, server or download shows before any request."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from inspect_ai.model import GenerateConfig, Model, ModelInfo, get_model, set_model_info
from rich.progress import DownloadColumn, Progress

from persona_bias.core.errors import InputError
from persona_bias.core.inspect_internals import plain_message
from persona_bias.core.providers import adapt, provider_of
from persona_bias.core.secrets import address, check_key, describe
from persona_bias.solvers.backend import ollama_client, ollama_digest
from persona_bias.solvers.local.provider import LocalAPI, prepare_torch

if TYPE_CHECKING:
    import ollama

OLLAMA_CONNECTIONS = 4


def connect(name: str, config: GenerateConfig | None = None, **arguments: Any) -> Model:
    """The model that Inspect knows by `name`. This makes no request."""
    config, provider = config or GenerateConfig(), provider_of(name)
    if provider.in_process:
        prepare_torch()
        set_model_info(name, ModelInfo())  # Or Inspect would load hf/'s weights again to find out.
    if provider.is_ollama and config.max_connections is None:
        # Ollama queues what it cannot run at once, and queued requests can time out.
        slots = os.environ.get("OLLAMA_NUM_PARALLEL", "")
        limit = int(slots) if slots.isdigit() else 0
        config = config.merge(GenerateConfig(max_connections=limit or OLLAMA_CONNECTIONS))
    with naming_the_cause(f"Cannot use the model {name}"):
        model = get_model(name, config=config, **arguments)
        adapt(model, config)
    check_key(model)
    if isinstance(model.api, LocalAPI):  # It knows how many answers fit, so start with that many.
        model.config = GenerateConfig(max_connections=model.api.max_connections()).merge(config)
    return model


@contextmanager
def naming_the_cause(what: str) -> Iterator[None]:
    """Each provider has its own errors for a missing key or package. Give them one form."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{what}: {' '.join(plain_message(error).split())}") from error


def make_ready(model: Model) -> bool:
    """Load a local model, or check an Ollama server. Return whether Ollama had to pull it."""
    if isinstance(model.api, LocalAPI):
        with naming_the_cause(f"Cannot load {model}"):
            model.api.engine.load()
    if not provider_of(model).is_ollama:
        return False
    try:
        with ollama_client(model) as client:
            if lacking := ollama_digest(client, model.name) is None:
                _pull(client, model.name)
            return lacking
    except Exception as error:  # The client lets some of its HTTP library's errors through.
        if refusal := getattr(error, "error", None):
            cause = describe(str(refusal), model)
            raise InputError(f"Ollama cannot provide {model.name}: {cause}") from error
        raise InputError(
            f"No Ollama server answers at {address(model).removesuffix('/v1')}. Start it with "
            "`ollama serve`, or say where it is with OLLAMA_BASE_URL (or, for --model, "
            "--model-base-url)."
        ) from error


def _pull(client: "ollama.Client", name: str) -> None:
    print(f"Ollama does not have {name} yet. Pulling it.", flush=True)
    with Progress(*Progress.get_default_columns(), DownloadColumn()) as progress:
        bar = progress.add_task("Pulling", total=None)
        for step in client.pull(name, stream=True):
            if step.total:
                progress.update(bar, total=step.total, completed=step.completed or 0)
