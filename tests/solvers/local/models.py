"""Real and random models for the tests, and plain ways to ask them."""

import os
from importlib.util import find_spec

import anyio
import pytest
from inspect_ai.model import GenerateConfig, get_model

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# CI has one environment with PyTorch, which sets the variable, and one without.
needs_torch = pytest.mark.skipif(
    not find_spec("torch") and "PERSONA_BIAS_TEST_TORCH" not in os.environ,
    reason="needs the `local` extra",
)

TINY = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.3,  # Large enough for the context to decide the next token.
    "vocab_size": 49152,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "pad_token_id": 2,
}


def save_random(folder, kind="llama", seed=0, **changes):
    """Save a tiny model of this architecture, with SmolLM2's tokenizer, and return its folder."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(seed)
    config = AutoConfig.for_model(kind, **TINY | changes)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(SMALL).save_pretrained(folder)
    return str(folder)


def local(name=SMALL, **arguments):
    """In single precision, in which the order of a sum is too slight to change a token."""
    arguments = {"dtype": "float32", "device": "cpu", "memoize": False} | arguments
    return get_model(f"local/{name}", **arguments)


def ask(model, requests, at_once=50):
    """The outputs for pairs of a prompt and its settings, with this many in the batch at a time."""
    outputs = [None] * len(requests)

    async def one(index, prompt, settings):
        config = GenerateConfig(max_connections=at_once, **settings)
        outputs[index] = await model.generate(prompt, config=config)

    async def run():
        async with anyio.create_task_group() as group:
            for index, request in enumerate(requests):
                group.start_soon(one, index, *request)

    anyio.run(run)
    return outputs


def texts(outputs):
    return [output.completion for output in outputs]


class Reference:
    """The same model, run by transformers alone."""

    def __init__(self, name=SMALL):
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")

    def inputs(self, prompt):
        turns = [{"role": "user", "content": prompt}]
        return self.tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )

    def greedy(self, prompt, max_tokens):
        inputs = self.inputs(prompt)
        tokens = self.model.generate(**inputs, do_sample=False, max_new_tokens=max_tokens)
        new = tokens[0, inputs["input_ids"].shape[1] :]
        return self.tokenizer.decode(new).removesuffix("<|im_end|>")

    def first_scores(self, prompt):
        return self.model(**self.inputs(prompt)).logits[0, -1].detach()
