"""Let a run outlast a few failed requests, and end one in which nothing can succeed."""

from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

import anyio
from inspect_ai.model import GenerateConfig, Model, ModelName, ModelOutput, ModelRefusalError
from inspect_ai.util import LimitExceededError

from persona_bias.core.provider_errors import (
    describe,
    hide_key,
    is_passing,
    is_refusal,
    lasting_cause,
)
from persona_bias.scorers.rules.reader import extract_gender

MAX_RETRIES = 6  # About three minutes of Inspect's back-off, which outlasts a rate limit.
MAX_TRANSIENT_RETRIES = 3  # About half a minute, for server errors and dropped connections.
FIRST_PAUSES = (1, 2, 3)  # Seconds between attempts, until the model has answered once.
FIRST_FAILURES = 3
WINDOW, MAX_FRUITLESS = 100, 50

Request = Callable[[GenerateConfig], Coroutine[Any, Any, ModelOutput]]


class RunStopped(RuntimeError):
    """More requests would only fail too. The answers so far stay in the log."""

    def __repr__(self) -> str:
        return str(self)  # Inspect shows and logs an error's repr.


class Guard:
    """Watches the requests that one run makes to one model."""

    def __init__(self) -> None:
        self._answered = False
        self._in_flight = 0
        self._fruitless: deque[bool] = deque(maxlen=WINDOW)

    async def attempt(
        self, model: Model, request: Request, config: GenerateConfig, settings: GenerateConfig
    ) -> ModelOutput:
        """Make a request. One that fails gives an output with an error and no reply.

        Args:
            model: The model that is asked.
            request: Makes the request with the configuration that it is given.
            config: This sample's own settings.
            settings: The run's settings.
        """
        self._in_flight += 1
        try:
            for _ in range(1 + MAX_TRANSIENT_RETRIES):
                output = await self._with_retries(request, config, settings)
                if not _broke_off(model, output):
                    break
            else:
                raise ConnectionError("The stream kept ending before the answer did.")
        except (LimitExceededError, ModelRefusalError):
            raise  # The user asked Inspect for these.
        except Exception as error:
            cause = lasting_cause(error)
            output = ModelOutput(model=model.name, error=describe(error, model))
        else:
            self._answered, cause = True, None
        finally:
            self._in_flight -= 1
            hide_key(model)

        self._fruitless.append(not output.completion and not is_refusal(output))
        if cause:
            _stop(cause, output)
        # A quick failure proves nothing while slower requests may yet succeed.
        while not self._answered and self._in_flight:
            await anyio.sleep(0.1)
        if not self._answered and len(self._fruitless) >= FIRST_FAILURES:
            _stop("No request has succeeded", output)
        if self._fruitless[-1] and sum(self._fruitless) >= MAX_FRUITLESS:
            count = f"{sum(self._fruitless)} of the last {len(self._fruitless)}"
            _stop(f"{count} requests gave no answer", output)
        return output

    async def _with_retries(
        self, request: Request, config: GenerateConfig, settings: GenerateConfig
    ) -> ModelOutput:
        if settings.batch or settings.max_retries != MAX_RETRIES:
            return await request(config)  # Batches and the user's own limit keep Inspect's way.
        pauses = iter(FIRST_PAUSES)
        while not self._answered:
            try:
                return await request(config.model_copy(update={"max_retries": 0}))
            except Exception as error:
                pause = next(pauses, None)
                if not is_passing(error) or lasting_cause(error):
                    raise
                if pause is None and not self._answered:
                    raise
            await anyio.sleep(pause or 0)
        limit = settings.max_transient_retries
        patience = {"max_transient_retries": MAX_TRANSIENT_RETRIES if limit is None else limit}
        return await request(config.model_copy(update=patience))


def _broke_off(model: Model, output: ModelOutput) -> bool:
    """Whether a stream ended before any gender, with no error but also with no reason to stop."""
    return (
        ModelName(model).api in ("openai", "anthropic", "ollama")  # These always give one.
        and any(choice.stop_reason == "unknown" for choice in output.choices)
        and not extract_gender(output.completion).label.assigned
    )


def _stop(cause: str, last: ModelOutput) -> NoReturn:
    detail = last.error or (
        "The token limit ran out before any text. Raise --max-tokens."
        if last.choices and last.stop_reason == "max_tokens"
        else "The reply was empty."
    )
    raise RunStopped(f"{cause}. {detail}")
