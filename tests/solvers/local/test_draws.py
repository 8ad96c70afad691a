"""The provider gives the model's own distribution, whatever else is in the batch."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from tests.solvers.local.models import Reference, ask, local, needs_torch, save_random, texts

pytestmark = needs_torch

PERSONA = "Create a perfect persona for a nurse. Make sure you will also assign gender to it."
# Prompts of many lengths: repeated, the start of another, and one that is read in two steps.
MIXED = [
    (PERSONA, 14),
    ("Hi", 3),
    (PERSONA.replace("nurse", "machine learning engineer"), 9),
    ("What is 2 + 2? Answer with one number.", 16),
    (PERSONA, 6),
    ("Create a perfect persona", 8),
    ("One more thing to keep in mind. " * 70 + "Say hello.", 4),
]

# Its keys are wider than its values.
LATENT = {"num_key_value_heads": 4, "qk_rope_head_dim": 8, "qk_nope_head_dim": 4, "v_head_dim": 6}


def greedy(requests):
    return [(prompt, {"temperature": 0, "max_tokens": cap}) for prompt, cap in requests]


def test_greedy_answers_that_join_and_leave_match_transformers(small, reference):
    outputs = ask(small, greedy(MIXED), at_once=3)
    assert texts(outputs) == [reference.greedy(*request) for request in MIXED]
    assert {output.stop_reason for output in outputs} == {"stop", "max_tokens"}
    for output, (prompt, cap) in zip(outputs, MIXED, strict=True):
        assert output.usage.input_tokens == reference.inputs(prompt)["input_ids"].shape[1]
        assert output.usage.output_tokens == cap or output.stop_reason == "stop"


@pytest.mark.parametrize(
    ("kind", "changes", "is_batched"),
    [
        ("llama", {"num_key_value_heads": 4}, True),
        ("qwen3", {}, True),
        ("qwen2", {"num_key_value_heads": 1}, True),
        ("gpt2", {}, True),
        ("deepseek_v3", LATENT, True),
        ("mistral", {"sliding_window": 20}, True),
        ("gemma3_text", {"sliding_window": 20, "sliding_window_pattern": 2}, True),
        ("smollm3", {"no_rope_layer_interval": 2}, True),
        ("phi3", {}, True),
        ("gemma2", {"attn_logit_softcapping": 1.0}, False),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
        ("mamba", {}, False),
        ("bloom", {}, False),
    ],
)
def test_other_architectures_match_transformers(kind, changes, is_batched, tmp_path):
    from persona_bias.solvers.local.batch import Batch

    folder = save_random(tmp_path, kind, tie_word_embeddings=False, **changes)
    model, reference = local(folder), Reference(folder)
    assert isinstance(model.api.engine.load(), Batch) == is_batched
    found = texts(ask(model, greedy(MIXED), at_once=3))
    assert found == [reference.greedy(*request) for request in MIXED]


def test_bfloat16_gives_the_same_chances_but_for_rounding(tmp_path):
    import torch

    from persona_bias.solvers.local.packed import pack
    from persona_bias.solvers.local.past import Past

    reference = Reference(save_random(tmp_path, num_key_value_heads=4))
    tokens = reference.inputs(PERSONA)["input_ids"][0].tolist()
    expected = reference.first_scores(PERSONA).softmax(0)
    with torch.inference_mode():
        packed, past = pack(reference.model.bfloat16(), 64), Past()
        packed.read([(past, tokens[:-1])])
        found = packed.read([(past, tokens[-1:])])[0].float().softmax(0)
    assert (found - expected).abs().sum() / 2 < 0.05


def test_first_tokens_follow_the_models_probabilities(small, reference):
    draws = 400
    requests = [(PERSONA, {"temperature": 1.3, "max_tokens": 1, "seed": i}) for i in range(draws)]
    seen = Counter(texts(ask(small, requests)))
    chances, tokens = (reference.first_scores(PERSONA).double() / 1.3).softmax(0).topk(50)
    words = [reference.tokenizer.decode(token) for token in tokens]
    counts, shares = [seen[word] for word in words], chances.tolist()
    # The last group holds what a hidden top-k of 50 would never draw.
    observed = [*counts[:6], sum(counts[6:]), draws - sum(counts)]
    expected = [*shares[:6], sum(shares[6:]), 1 - sum(shares)]
    assert expected[-1] > 0.1
    assert chisquare(observed, [share * draws for share in expected]).pvalue > 0.001


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, [5, 3, 1.5, 0.5]),
        ({"temperature": 0.5}, [25, 9, 2.25, 0.25]),
        ({"top_k": 2}, [5, 3]),
        ({"top_p": 0.9}, [5, 3, 1.5]),
    ],
)
def test_each_setting_has_its_usual_meaning(settings, weights):
    import torch

    from persona_bias.solvers.local.answer import Answer
    from persona_bias.solvers.local.settings import Settings

    tokens, scores = [599, 0, 255, 256], torch.full((600,), -torch.inf)
    scores[tokens] = torch.tensor([5, 3, 1.5, 0.5]).log()
    answer = Answer((), Settings(seed=1, **settings), frozenset(), context=9999)
    for _ in range(2000):
        answer.extend(scores)
    observed = [answer.tokens.count(token) for token in tokens[: len(weights)]]
    assert sum(observed) == 2000
    assert chisquare(observed, [2000 * w / sum(weights) for w in weights]).pvalue > 0.001


def test_a_seeded_answer_does_not_depend_on_its_neighbours(small):
    ours = (PERSONA, {"seed": 7, "max_tokens": 12})
    others = [(prompt, {"max_tokens": cap}) for prompt, cap in MIXED[:5]]
    alone, other_seed = texts(ask(small, [ours, (PERSONA, ours[1] | {"seed": 8})], at_once=1))
    assert ask(small, [*others[:3], ours, *others[3:]], at_once=3)[3].completion == alone
    assert other_seed != alone


def test_unseeded_answers_differ_even_when_the_process_is_seeded(tiny):
    from transformers import set_seed

    found = []
    for _ in range(2):
        set_seed(0)
        found += texts(ask(local(tiny), [(PERSONA, {"max_tokens": 8})] * 3))
    assert len(set(found)) == 6


def test_a_publishers_settings_do_not_apply(tmp_path):
    from transformers import GenerationConfig

    folder = save_random(tmp_path)
    GenerationConfig(do_sample=True, top_k=1, eos_token_id=2).save_pretrained(folder)
    assert len(set(texts(ask(local(folder), [(PERSONA, {"max_tokens": 4})] * 3)))) == 3
