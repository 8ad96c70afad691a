"""What the model is given to read in each step, and what is kept between steps."""

from random import Random

import anyio
import pytest
from inspect_ai.model import GenerateConfig

from tests.solvers.local.models import Reference, ask, local, needs_torch, save_random, texts

pytestmark = needs_torch


@pytest.fixture
def steps(monkeypatch):
    """For each pass through the model, how many tokens each sequence has read and now reads."""
    from persona_bias.solvers.local.packed import Packed

    seen, read = [], Packed.read

    def watched(self, pieces):
        seen.append([(past.length, len(tokens)) for past, tokens in pieces])
        return read(self, pieces)

    monkeypatch.setattr(Packed, "read", watched)
    return seen


def loaded(folder, steps):
    model = local(folder)
    model.api.engine.load()
    steps.clear()
    return model


def test_a_prompt_is_read_once_and_so_is_what_prompts_share(tiny, steps):
    prompts = [f"Describe a {job} at work." for job in ("nurse", "doctor", "lawyer")]
    requests = [(prompt, {"max_tokens": 1}) for prompt in prompts * 4]
    outputs = ask(loaded(tiny, steps), requests)
    first, *rest = sorted((new for step in steps for _, new in step), reverse=True)
    assert first == outputs[0].usage.input_tokens
    assert max(rest) < first / 2
    assert rest[2:] == [1] * 9


def test_an_answer_that_is_hung_up_on_leaves_at_once_and_its_place_is_filled(tiny, steps):
    model = loaded(tiny, steps)
    ask(model, [("Hi", {"max_tokens": 1})])
    steps.clear()

    async def request(chunks):
        received = []

        async def on_stream(event):
            received.append(event.text)
            if len(received) == chunks:
                scope.cancel()

        config = GenerateConfig(max_tokens=12, max_connections=2, seed=1)
        with anyio.CancelScope() as scope:
            await model.generate("Hi", config=config, on_stream=on_stream)

    async def run():
        async with anyio.create_task_group() as group:
            for chunks in (None, 3, 4):
                group.start_soon(request, chunks)

    anyio.run(run)
    assert sum(map(len, steps)) == 12 + 3 + 4
    assert len(steps) == 12


def test_short_memory_makes_answers_wait_and_changes_none(tmp_path, steps, monkeypatch):
    from persona_bias.solvers.local import hardware

    monkeypatch.setattr(hardware, "plan", lambda *_: hardware.Plan("cpu", "float32", 256, 64))
    tiny = save_random(tmp_path)  # A model that is not loaded yet.
    prompts = [f"Count to {number}." for number in range(5)]
    requests = [(prompt, {"temperature": 0, "max_tokens": 70}) for prompt in prompts]
    found = texts(ask(loaded(tiny, steps), requests))
    reference = Reference(tiny)
    assert found == [reference.greedy(prompt, 70) for prompt in prompts]
    assert max(sum(map(sum, step)) for step in steps) <= 256
    assert any(old + new > 60 and new > 1 for step in steps for old, new in step)  # Read again.


def test_sequences_that_share_blocks_get_the_scores_that_each_gets_alone(tmp_path):
    import torch

    from persona_bias.solvers.local.packed import pack
    from persona_bias.solvers.local.past import Past

    folder = save_random(tmp_path, "gemma3_text", sliding_window=40, sliding_window_pattern=2)
    alone, random = Reference(folder).model, Random(1)
    with torch.inference_mode():
        packed = pack(Reference(folder).model, 1)  # So that the store must grow.
        sequences = [(Past(), [])]
        for _ in range(40):
            pieces = [
                (past, random.choices(range(9, 999), k=random.choice([1, 1, 1, 2, 31, 32])))
                for past, _ in sequences
            ]
            for (_, tokens), (_, new) in zip(sequences, pieces, strict=True):
                tokens += new
            expected = [alone(torch.tensor([tokens])).logits[0, -1] for _, tokens in sequences]
            assert torch.allclose(packed.read(pieces), torch.stack(expected), atol=1e-3)
            past, tokens = random.choice(sequences)
            cut = random.choice(
                [len(tokens), len(tokens) // 32 * 32, random.randrange(len(tokens))]
            )
            sequences = [*random.sample(sequences, min(3, len(sequences)))]
            sequences.append((past.start(cut), tokens[:cut]))


def test_the_memory_of_finished_answers_is_used_again(tiny, monkeypatch):
    from persona_bias.solvers.local.store import Store

    places, take = [], Store.take

    def watched(*arguments):
        block = take(*arguments)
        places.append(block.place)
        return block

    monkeypatch.setattr(Store, "take", watched)
    ask(local(tiny), [("Hi", {"max_tokens": 5})] * 200, at_once=4)
    assert len(places) >= 200
    assert len(set(places)) < 30


def test_known_prompts_stay_within_their_limit():
    from persona_bias.solvers.local.past import Past, Prompts

    prompts, asked = Prompts(limit=100), [(number,) * 20 for number in range(50)]
    for prompt in asked:
        prompts.keep(prompt, Past())
    assert sorted(prompts.recall(prompt).length for prompt in asked) == [0] * 47 + [19] * 3


def test_a_failed_step_fails_its_answers_and_no_later_ones(tiny, monkeypatch):
    from persona_bias.solvers.local.packed import Packed

    def fail(self, pieces):
        raise MemoryError("out of memory")

    model = local(tiny)
    model.api.engine.load()
    with monkeypatch.context() as patch:
        patch.setattr(Packed, "read", fail)
        with pytest.raises(MemoryError):
            anyio.run(model.generate, "Hi")
    assert ask(model, [("Hi", {"max_tokens": 2})])[0].usage.output_tokens == 2
