"""Batched decoding against `transformers`' own, on small random models."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from kprag.llm.backends import decoding
from kprag.llm.chat import Message, Reply, Request

SIZE = {"vocab_size": 64, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
GROUPED = {"intermediate_size": 32, "num_key_value_heads": 2}
ARCHITECTURES = {
    "llama": GROUPED,
    "mistral": GROUPED | {"sliding_window": 6},
    "gpt2": {},
    "lfm2": GROUPED | {"layer_types": ["conv", "full_attention"]},
}
PROMPTS = [[5, 6, 7, *range(8, 8 + n)] for n in (0, 9, 2, 20, 9)] + [[40, 41, 42, 43], [9]]


def random_model(name):
    torch.manual_seed(0)
    config = AutoConfig.for_model(name, **SIZE, **ARCHITECTURES[name], initializer_range=0.5)
    model = AutoModelForCausalLM.from_config(config).eval()
    model.generation_config.eos_token_id = None
    return model


def outputs(model, prompts, seed=None):
    def judge(row):
        return Reply() if len(row.output) == row.request.max_tokens else None

    messages = (Message("user", ""),)
    rows = [decoding.Row(Request(messages, "json", 1 + len(p) % 9, seed), p) for p in prompts]
    assert len(list(decoding.generate(model, rows, judge))) == len(rows)
    return [row.output for row in rows]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_batch_gives_what_each_prompt_gives_alone(name, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_ROWS", 5)
    model = random_model(name)
    for prompt, output in zip(PROMPTS, outputs(model, PROMPTS), strict=True):
        alone = model.generate(torch.tensor([prompt]), max_new_tokens=1 + len(prompt) % 9)
        assert output == alone[0, len(prompt) :].tolist()


def test_a_sample_depends_on_its_seed_and_not_on_its_batch():
    model = random_model("llama")
    together = outputs(model, PROMPTS, seed=1)
    assert together == [outputs(model, [prompt], seed=1)[0] for prompt in PROMPTS]
    assert together != outputs(model, PROMPTS, seed=2)
