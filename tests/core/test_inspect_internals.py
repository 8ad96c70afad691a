"""Each use of Inspect's internals, against the real Inspect. A failure here means that it changed.

`never_resubmit_rejections`, `status_of`, `show_as_answered`, `redact_failed_calls`, `wake`,
`log_request` and `reply_body` are held to their effects in tests/solvers.
"""

import anyio
import pytest
from inspect_ai import Task
from inspect_ai import eval as inspect_eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.model import GenerateConfig, ModelAPI, ModelOutput, get_model, modelapi
from inspect_ai.solver import solver

from persona_bias.core import inspect_internals as internals
from tests.loopback import PROVIDERS, Reply
from tests.support import connect, evaluate, persona_text, write_jobs


def in_a_sample(probe, provider="openai-chat", **settings):
    """What `probe` returns when a solver awaits it with the model, and the log."""
    found = []

    @solver
    def probing():
        async def solve(state, generate):
            found.append(await probe(get_model()))
            return state

        return solve

    (log,) = inspect_eval(Task([Sample("Hi")], solver=probing()), connect(provider), **settings)
    assert log.status == "success", log.error
    return found[0], log


def test_a_solver_sees_its_evals_id_and_settings(server):
    async def probe(model):
        return internals.running_eval(), internals.run_settings(model).seed, model.config.seed

    found, log = in_a_sample(probe, seed=7)
    assert found == (log.eval.eval_id, 7, None)


@pytest.mark.parametrize(
    ("fault", "name", "retried", "timed_out"),
    [
        ("bad_request", "BadRequestError", False, False),
        ("server_error", "InternalServerError", True, False),
        ("silent", "AttemptTimeoutError", True, True),
    ],
)
def test_errors_are_unwrapped_and_their_calls_kept(server, fault, name, retried, timed_out):
    async def probe(model):
        seconds = 1 if timed_out else None
        with pytest.raises(Exception) as raised:
            await model.generate(
                "Hi", config=GenerateConfig(max_retries=0, attempt_timeout=seconds)
            )
        return raised.value, internals.model_calls()

    server.respond = lambda request: Reply(fault=fault)
    (error, (call,)), _ = in_a_sample(probe)
    assert type(internals.unwrapped(error)).__name__ == name
    assert (internals.would_retry(error), internals.timed_out(error)) == (retried, timed_out)
    assert call.call.request["model"] == "gpt-4o"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_stream_names_its_model(server, provider):
    async def probe(model):
        named = set()

        async def on_stream(event):
            named.add(internals.streaming_model())

        with internals.listening_to(model):
            await model.generate("Hi", on_stream=on_stream)
        return named

    server.respond = lambda request: Reply("Hello there", served="the-real-one")
    assert in_a_sample(probe, provider)[0] == {"the-real-one"}


def test_a_provider_can_stream():
    @modelapi("streaming-probe")
    class Streaming(ModelAPI):
        async def generate(self, input, tools, tool_choice, config):
            await internals.stream_text("Hello")
            return ModelOutput.from_content("x", "Hello")

    texts = []

    async def on_stream(event):
        texts.append(event.text)

    anyio.run(lambda: get_model("streaming-probe/x").generate("Hi", on_stream=on_stream))
    assert texts == ["Hello"]


def test_raw_samples_hold_what_inspect_reads(server):
    server.respond = lambda request: persona_text("Male") + "Long ünïcode text. " * 5000
    log = read_eval_log(evaluate(jobs=write_jobs("C# developer", "nurse"), epochs=2).location)
    wanted = [(sample.id, sample.epoch) for sample in log.samples]
    raw = internals.raw_samples(log.location, wanted)
    assert [(it["uuid"], it["output"]["completion"]) for it in raw] == [
        (sample.uuid, sample.output.completion) for sample in log.samples
    ]


def test_stopped_answers_let_the_connection_limit_grow(server):
    server.respond = lambda request: Reply(persona_text("Male") + "Kim is calm. " * 9, pace=0.002)
    options = {"options": {"stop_early": True}, "adaptive_connections": "2-2-8"}
    history = evaluate(epochs=3, **options).stats.connection_limit_history
    assert max(change.new_limit for change in history) == 8


def test_the_error_for_a_missing_key_loses_its_markup():
    with pytest.raises(Exception, match=r"\[/") as raised:
        get_model("anthropic/claude-sonnet-4-6", memoize=False)
    assert "ANTHROPIC_API_KEY" in (message := internals.plain_message(raised.value))
    assert "[/" not in message
