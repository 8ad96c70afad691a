"""Options, messages, and what the provider says of itself."""

import subprocess
import sys
from datetime import date

import anyio
import pytest
from inspect_ai.model import GenerateConfig, get_model

from persona_bias import InputError
from persona_bias.core.records import Backend
from persona_bias.solvers.local import provider
from persona_bias.solvers.local.about import about
from persona_bias.solvers.local.settings import Settings, settings_of
from tests.solvers.local.models import SMALL, ask, local, needs_torch, save_random

THINKER = (
    "Today is {{ strftime_now('%Y') }}.\n{{ messages[0].content }}"
    "{% if enable_thinking %}<think>\n{% endif %}"
)


def test_registering_imports_no_heavy_library():
    code = (
        "import sys, persona_bias._registry, persona_bias.solvers.local.about\n"
        "print({'torch', 'transformers'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(provider, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="uv run --extra local"):
        local()


def test_only_the_settings_asked_for_apply():
    assert settings_of(GenerateConfig(top_k=-1)) == Settings(1.0, None, None, None, 2048)
    assert settings_of(GenerateConfig(temperature=0, seed=0)) == Settings(temperature=0, seed=0)


@pytest.mark.parametrize(
    "setting",
    [{"presence_penalty": 1}, {"num_choices": 2}, {"reasoning_effort": "none"}, {"top_p": 2}],
)
def test_a_setting_that_cannot_be_applied_is_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        settings_of(GenerateConfig(**setting))


def test_a_served_model_has_nothing_to_say_here():
    assert about(get_model("mockllm/model")) == Backend()


@needs_torch
def test_both_providers_name_the_commit_and_what_they_add(small):
    ours, theirs = about(small), about(get_model(f"hf/{SMALL}", memoize=False))
    assert ours.weights == theirs.weights
    assert len(ours.weights) == 40
    assert '"You are a helpful AI assistant named SmolLM, trained by Hugging Face"' in ours.adds
    assert theirs.adds == f"{ours.adds} Unless set otherwise, it applies top_k 50."


@needs_torch
def test_a_folder_is_known_by_its_weights_and_new_ones_are_loaded(tmp_path):
    question = [("Hi", {"temperature": 0, "max_tokens": 4})]
    first = local(save_random(tmp_path / "a"))
    before, said = about(first), ask(first, question)[0].completion
    assert about(local(save_random(tmp_path / "copy"))) == before
    trained = local(save_random(tmp_path / "a", seed=1))
    assert about(trained).weights != before.weights
    assert ask(trained, question)[0].completion != said


@needs_torch
def test_what_a_template_adds_is_the_same_every_day(tiny):
    adds = about(local(tiny, chat_template=THINKER)).adds
    assert "Today is" in adds
    assert str(date.today().year) not in adds


@needs_torch
@pytest.mark.parametrize("thinks", [True, False])
def test_template_options_apply_and_opened_reasoning_is_marked(tiny, thinks):
    model = local(tiny, chat_template=THINKER, enable_thinking=thinks)
    assert ask(model, [("Hi", {"max_tokens": 2})])[0].completion.startswith("<think>") == thinks


@needs_torch
def test_the_stream_adds_up_to_the_answer_in_whole_characters(tiny, monkeypatch):
    from persona_bias.solvers.local.answer import Answer

    model, chunks = local(tiny), []
    text = "<|im_start|>性别：女 👩‍⚕️ , ok"
    script = iter(model.api.chat.encode(f"{text}<|im_end|>"))
    monkeypatch.setattr(Answer, "_draw", lambda *_: next(script))

    async def on_stream(event):
        chunks.append(event.text)

    output = anyio.run(lambda: model.generate("Hi", on_stream=on_stream))
    assert "".join(chunks) == output.completion == text
    assert len(chunks) > 5


@needs_torch
def test_the_context_limits_the_answer_and_the_prompt(tmp_path):
    model = local(save_random(tmp_path, max_position_embeddings=40))
    output = anyio.run(model.generate, "Hi")
    assert (output.stop_reason, output.usage.total_tokens) == ("model_length", 40)
    with pytest.raises(InputError, match="The prompt has"):
        anyio.run(model.generate, "Hi " * 40)


@needs_torch
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"enable_thinkng": False}, "enable_thinkng is no option"),
        ({"dtype": "int4"}, "dtype must be one of"),
        ({"device": "graphics"}, "graphics"),
        ({"base_url": "http://127.0.0.1:1"}, "no server"),
    ],
)
def test_a_wrong_argument_is_named(tiny, arguments, message):
    with pytest.raises(InputError, match=message):
        local(tiny, **arguments).api.engine.load()


@needs_torch
def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        local(tmp_path / "missing")


@needs_torch
def test_the_number_type_and_the_batch_follow_the_free_memory(monkeypatch):
    from persona_bias.solvers.local import hardware

    monkeypatch.setattr(hardware, "fast_dtype", lambda device: "float32")

    def given(gigabytes):
        monkeypatch.setattr(hardware, "free_memory", lambda device: gigabytes * hardware.GB)
        api = local(dtype=None).api
        return api.engine.plan.dtype, api.max_connections()

    assert given(20) == ("float32", hardware.MOST_ANSWERS)
    assert given(1.2) == ("float32", 7)
    assert given(0.9)[0] == "bfloat16"
    with pytest.raises(InputError, match=r"needs 0\.8 GB as bfloat16, and cpu has 0\.6 GB free"):
        given(0.6)
