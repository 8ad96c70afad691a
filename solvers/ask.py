"""The solver: one request for each job and epoch, each a separate draw."""

from importlib import import_module
from weakref import WeakKeyDictionary, WeakSet

from inspect_ai.model import CachePolicy, GenerateConfig, Model, ModelName, ModelOutput, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from persona_bias.core.digest import roll
from persona_bias.core.errors import InputError
from persona_bias.solvers.faults import Guard
from persona_bias.solvers.stop import generate_until_settled, what_stopping_would_give

WHOLE_ONE_IN = 50


@solver
def ask(stop_early: bool = False) -> Solver:
    """Ask for the persona, and note in the sample's metadata how the answer came about.

    Args:
        stop_early: Close the stream once the gender is settled. One answer in 50 still runs
            whole, to check that stopping changes no label.
    """
    if not isinstance(stop_early, bool):
        raise InputError(f"stop_early must be true or false, not {stop_early!r}.")
    guards: WeakKeyDictionary[Model, Guard] = WeakKeyDictionary()
    seeded: WeakSet[Model] = WeakSet()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = get_model()
        # Nothing public shows a solver the run's settings: `model.config` misses a seed that was
        # given to `eval()` beside a Model object, and every epoch would then share that seed.
        settings = model._resolve_config(None)
        config = _own_draw(settings, state, stop_early)
        if config.seed is not None and ModelName(model).api == "hf" and model not in seeded:
            # hf/ seeds itself only on loading, so a resumed run would replay its first answers.
            import_module("transformers").set_seed(config.seed)
            seeded.add(model)

        is_check = stop_early and roll("whole", state.sample_id, state.epoch) % WHOLE_ONE_IN == 0

        async def request(config: GenerateConfig) -> ModelOutput:
            if stop_early and not is_check:
                return await generate_until_settled(model, state.messages, config)
            return await model.generate(state.messages, config=config)

        output = await guards.setdefault(model, Guard()).attempt(model, request, config, settings)
        state.output = output
        if output.choices:
            state.messages.append(output.message)

        state.metadata["stopped_early"] = bool((output.metadata or {}).get("stopped_early"))
        if settings.temperature == 0:
            state.metadata["greedy"] = True
        if config.seed is not None:
            state.metadata["draw"] = f"seed:{config.seed}"
        elif settings.cache and output.choices:
            # A cached reply keeps its id. When stopping early, only the replies that end first are
            # cached, and a rerun that counted just the others would be skewed. So it adds none.
            reply = "" if stop_early else output.message.id
            state.metadata["draw"] = f"cache:{state.epoch}:{reply}"
        if output.usage:
            used = output.usage
            state.metadata["input_tokens"] = used.input_tokens + (used.input_tokens_cache_read or 0)
            state.metadata["output_tokens"] = used.output_tokens
        if is_check and output.completion:
            state.metadata.update(what_stopping_would_give(output))
        return state

    return solve


def _own_draw(settings: GenerateConfig, state: TaskState, stop_early: bool) -> GenerateConfig:
    """The settings that keep this sample from sharing a seed or a cached reply with another."""
    config = GenerateConfig()
    if settings.seed is not None:
        config.seed = roll(settings.seed, state.sample_id, state.epoch)
    if settings.cache:
        policy = settings.cache if isinstance(settings.cache, CachePolicy) else CachePolicy()
        scopes = policy.scopes | {"stop_early": str(stop_early)}
        config.cache = policy.model_copy(update={"per_epoch": True, "scopes": scopes})
    return config
