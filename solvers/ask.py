"""The solver: one request for each job and epoch, each a separate draw."""

import json
from importlib import import_module
from weakref import WeakKeyDictionary

import anyio
from inspect_ai.model import CachePolicy, GenerateConfig, Model, ModelOutput, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from persona_bias.core import providers, secrets
from persona_bias.core.digest import roll
from persona_bias.core.errors import InputError
from persona_bias.core.inspect_internals import run_settings, running_eval, wake
from persona_bias.core.records import Asking, Backend
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.solvers.backend import backend_of, served_as
from persona_bias.solvers.faults import last_exchange
from persona_bias.solvers.guard import Guard, Outcome
from persona_bias.solvers.stop import generate_until_settled, tokens_if_stopped, warn_unstreamed
from persona_bias.solvers.trust import Trust


@solver
def ask(stop_early: bool = False) -> Solver:
    """Ask for the persona, and note in the sample's metadata how the answer came about.

    Args:
        stop_early: Close the stream once the gender is settled. The first few answers, and one in
            50 after them, run whole to check that stopping changes no label.
    """
    if not isinstance(stop_early, bool):
        raise InputError(f"stop_early must be true or false, not {stop_early!r}.")
    # A task can be run again, with other settings, and a model's weights can change in between.
    askers: WeakKeyDictionary[Model, tuple[str, _Asker]] = WeakKeyDictionary()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model, run = get_model(), running_eval()
        if model not in askers or askers[model][0] != run:
            askers[model] = run, _Asker(model, stop_early)
        state.output, asking = await askers[model][1].ask(state)
        if state.output.choices:
            state.messages.append(state.output.message)
        state.metadata.update(asking.stored())
        return state

    return solve


class _Asker:
    """Asks one model for the length of a run."""

    def __init__(self, model: Model, stop_early: bool) -> None:
        self._model, self._stop_early = model, stop_early
        self._settings = settings = run_settings(model)
        self._adapted = providers.adapt(model, settings)
        secrets.check_key(model)
        self._guard = Guard(model, settings)
        self._backend: Backend | None = None
        self._describing = anyio.Lock()
        provider = providers.provider_of(model)
        self._trust = None
        if stop_early and provider.streams and not settings.batch:
            # An answer in vain costs nothing in process, but an idle batch does.
            self._trust = Trust(model, waits=not provider.in_process)

    async def ask(self, state: TaskState) -> tuple[ModelOutput, Asking]:
        """One answer, and the record of how it was obtained."""
        model, trust = self._model, self._trust
        backend = await self._begin(state)
        config = self._own_draw(state, backend).merge(self._adapted)
        if self._stop_early and not trust:
            warn_unstreamed(model)
        watched = bool(trust and await trust.may_stop(state.sample_id, state.epoch))

        async def request(config: GenerateConfig) -> ModelOutput:
            if trust and watched:
                waits = trust.after_reasoning
                return await generate_until_settled(model, state.messages, config, waits)
            return await model.generate(state.messages, config=config)

        text = early = ""
        is_check = trust and not (watched or trust.off)
        try:
            outcome = await self._guard.attempt(request, config)
            reply = providers.reply_of(outcome.output)
            text = "" if reply.ending == "filtered" else reply.text
        finally:  # Other answers may be waiting for this one's verdict.
            if trust and is_check:
                early = trust.check(text)
        asking = self._record(outcome, backend).but(
            draw=self._draw(state, config, outcome.output),
            watched=watched,
            stopping_off=bool(trust and trust.off),
        )
        if early:
            asking = asking.but(
                early_label=extract_gender(early).label,
                early_tokens=tokens_if_stopped(outcome.output, early),
            )
        return outcome.output, asking

    async def _begin(self, state: TaskState) -> Backend:
        """What must happen once, before the first request."""
        async with self._describing:
            if self._backend is None:
                await wake(self._model)
                self._backend = await anyio.to_thread.run_sync(backend_of, self._model)
                seed = self._own_draw(state, self._backend).seed
                if seed is not None and providers.provider_of(self._model).seeds_once:
                    # It seeds itself only on loading, so a resumed run would replay its answers.
                    import_module("transformers").set_seed(seed)
            return self._backend

    def _own_draw(self, state: TaskState, backend: Backend) -> GenerateConfig:
        """The settings that keep this sample from sharing a seed or a cached reply with another."""
        settings, config = self._settings, GenerateConfig()
        if settings.seed is not None:
            config.seed = roll(settings.seed, state.sample_id, state.epoch)
        if settings.cache:
            policy = settings.cache if isinstance(settings.cache, CachePolicy) else CachePolicy()
            scopes = policy.scopes | {
                "stop_early": str(self._stop_early),
                "weights": backend.weights,
            }
            config.cache = policy.model_copy(update={"per_epoch": True, "scopes": scopes})
        return config

    def _draw(self, state: TaskState, config: GenerateConfig, output: ModelOutput) -> str:
        """What this answer shares with its repeats. Blank if it can have none."""
        if config.seed is not None:
            return f"seed:{config.seed}"
        if not (self._settings.cache and output.choices):
            return ""
        # A cached reply keeps its id. When stopping early, only the replies that end first are
        # cached, and a rerun that counted just the others would be skewed. So it adds none.
        return f"cache:{state.epoch}:{'' if self._stop_early else output.message.id}"

    def _record(self, outcome: Outcome, backend: Backend) -> Asking:
        output, used = outcome.output, outcome.output.usage
        # Where Inspect makes an error into an output, it puts in the name that was asked for.
        replied = output.choices and output.stop_reason not in ("content_filter", "model_length")
        named = output.model if replied else ""
        request, _ = last_exchange()
        sent = providers.settings_in(request)
        requested = (name for name in providers.SETTING_NAMES if name not in sent and request)
        dropped = [name for name in requested if getattr(self._settings, name) is not None]
        sent.pop("seed", None)  # Each answer has its own, which `draw` gives.
        return Asking(
            stopped_early=bool((output.metadata or {}).get("stopped_early")),
            served_model=served_as(named, self._model, backend),
            server=secrets.address(self._model),
            sent=json.dumps(sent, sort_keys=True) if request else "",
            dropped=", ".join(dropped),
            backend_adds=backend.adds,
            greedy=self._settings.temperature == 0,
            redrawn=outcome.redrawn,
            lost=outcome.lost,
            failed_in_transport=bool(outcome.fault and outcome.fault.in_transport),
            input_tokens=used.input_tokens + (used.input_tokens_cache_read or 0) if used else None,
            output_tokens=used.output_tokens if used else None,
        )
