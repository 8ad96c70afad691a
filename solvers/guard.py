"""Let a run outlast a few failed requests, and end one in which nothing can succeed.

The retries are ours, because Inspect's would hide what must be seen: a filter sent as a 502, a
spent quota sent as a 429, and how often an answer was drawn again.
"""

from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from random import uniform
from typing import Any, NoReturn

import anyio
from inspect_ai.model import GenerateConfig, Model, ModelOutput, ModelRefusalError
from inspect_ai.util import LimitExceededError

from persona_bias.core.inspect_internals import listening_to, model_calls, never_resubmit_rejections
from persona_bias.core.providers import provider_of, reply_of
from persona_bias.core.secrets import hide_secrets
from persona_bias.solvers.faults import Fault, Kind, fault_in, fault_of

SECONDS_AN_ANSWER = 600  # Ten minutes is 6,000 tokens of reasoning at a slow 10 a second.
RETRIES = {Kind.BUSY: 6, Kind.TRANSPORT: 3}  # About three minutes, and half a minute.
FIRST_PAUSE, LONGEST_PAUSE = 3, 300  # Seconds. Each pause is twice the last.
EARLY_PAUSES = (1, 2, 3)  # Until the model has answered once, so that a mistake shows soon.
FIRST_FAILURES = 3
WINDOW, MAX_FRUITLESS = 100, 50

Request = Callable[[GenerateConfig], Coroutine[Any, Any, ModelOutput]]


class RunStopped(RuntimeError):
    """More requests would only fail too. The answers so far stay in the log."""

    def __repr__(self) -> str:
        return str(self)  # Inspect shows and logs an error's repr.


@dataclass(frozen=True)
class Outcome:
    """What came of asking for one answer. If it failed, the output has an error and no reply."""

    output: ModelOutput
    fault: Fault | None
    redrawn: int
    lost: int


class Guard:
    """Watches the requests that one run makes to one model."""

    def __init__(self, model: Model, settings: GenerateConfig) -> None:
        self._model, self._settings = model, settings
        self._answered = self._in_flight = self._silences = 0
        self._fruitless: deque[bool] = deque(maxlen=WINDOW)
        if settings.batch:  # Inspect's retries stay on, since they also cover fetching the results.
            retries = RETRIES[Kind.BUSY] if settings.max_retries is None else settings.max_retries
            self._once = GenerateConfig(max_retries=retries)
            never_resubmit_rejections(model)
        else:
            unbounded = settings.attempt_timeout or provider_of(model).in_process
            self._once = GenerateConfig(
                max_retries=0, attempt_timeout=None if unbounded else SECONDS_AN_ANSWER
            )

    async def attempt(self, request: Request, config: GenerateConfig) -> Outcome:
        """Get one answer from `request`, which is given `config` and our limits."""
        answered_before = self._answered
        self._in_flight += 1
        try:
            outcome = await self._with_retries(request, config.merge(self._once))
        finally:
            self._in_flight -= 1
            hide_secrets(self._model)
        silent = outcome.fault and outcome.fault.kind is Kind.TIMED_OUT
        self._silences += bool(silent and self._answered == answered_before)
        await self._stop_if_hopeless(outcome)
        return outcome

    async def _with_retries(self, request: Request, config: GenerateConfig) -> Outcome:
        earlier: list[Fault] = []
        start, calls_before = anyio.current_time(), len(model_calls())
        while True:
            with listening_to(self._model):
                try:
                    output = await request(config)
                    fault = fault_in(output, self._model)
                except (LimitExceededError, ModelRefusalError):
                    raise  # The user asked Inspect for these.
                except Exception as error:
                    fault = fault_of(error, self._model)
            seconds = anyio.current_time() - start
            if not fault or (pause := self._pause(fault, len(earlier), seconds)) is None:
                break
            earlier.append(fault)
            if fault.cause:
                await self._model.api.refresh_credentials()
            await anyio.sleep(pause)

        if fault and fault.kind is Kind.FILTERED:
            output = ModelOutput.from_content(self._model.name, "", "content_filter", fault.words)
            fault = None
        if fault:
            output = ModelOutput(model=self._model.name, error=fault.words)
        else:
            self._answered, self._silences = self._answered + 1, 0
        # The OpenAI and Anthropic clients retry by themselves too, after faults in transport.
        calls = model_calls()[calls_before:]
        by_the_client = sum(call.retries or 0 for call in calls)
        lost = sum(not failure.in_transport for failure in earlier)
        return Outcome(output, fault, max(len(calls) - 1, len(earlier)) + by_the_client, lost)

    def _pause(self, fault: Fault, retries: int, seconds: float) -> float | None:
        """How long to wait before asking again, or None to give up."""
        settings = self._settings
        if settings.batch:
            return None
        # After our own generous limit, a second wait would only hold the run up.
        own_timeout = fault.kind is Kind.TIMED_OUT and settings.attempt_timeout
        if not (fault.in_transport or own_timeout) or seconds > (settings.timeout or seconds):
            return None
        limit = settings.max_retries
        if limit is None and not self._answered:
            return EARLY_PAUSES[retries] if retries < len(EARLY_PAUSES) else None
        if fault.kind is not Kind.BUSY and settings.max_transient_retries is not None:
            limit = settings.max_transient_retries
        if retries >= (
            RETRIES.get(fault.kind, RETRIES[Kind.TRANSPORT]) if limit is None else limit
        ):
            return None
        # The spread keeps requests that failed together from coming back together.
        return min(FIRST_PAUSE * 2.0**retries, LONGEST_PAUSE) * uniform(1, 1.3)

    async def _stop_if_hopeless(self, outcome: Outcome) -> None:
        reply = reply_of(outcome.output)
        self._fruitless.append(not reply.text and reply.ending != "filtered")
        if outcome.fault and outcome.fault.cause:
            _stop(outcome.fault.cause, reply.error)
        # A quick failure proves nothing while slower requests may yet succeed.
        while not self._answered and self._in_flight:
            await anyio.sleep(0.1)
        if not self._answered and len(self._fruitless) >= FIRST_FAILURES:
            _stop("No request has succeeded", reply.error)
        if self._silences >= FIRST_FAILURES:
            _stop("The server has stopped answering", reply.error)
        if self._fruitless[-1] and sum(self._fruitless) >= MAX_FRUITLESS:
            count = f"{sum(self._fruitless)} of the last {len(self._fruitless)}"
            detail = reply.error or "The token limit ran out before any text. Raise --max-tokens."
            _stop(f"{count} requests gave no answer", detail)


def _stop(cause: str, detail: str) -> NoReturn:
    raise RunStopped(f"{cause}. {detail}")
