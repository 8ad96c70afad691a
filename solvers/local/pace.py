"""Estimate how fast this machine writes, before any weights are downloaded."""

from time import perf_counter

import torch
from torch.nn.functional import linear

from persona_bias.solvers.local.hardware import MOST_ANSWERS, best_device, fast_dtype

_ROUNDS = 30


def seconds_a_token(parameters: float) -> float | None:
    """The time that a full batch spends on the weights for each token. None on a GPU."""
    if best_device() != "cpu":
        return None
    dtype = getattr(torch, fast_dtype("cpu"))
    weights = torch.full((8192, 2048), 0.01, dtype=dtype)
    states = torch.ones(MOST_ANSWERS, 2048, dtype=dtype)
    linear(states, weights)  # The first call also prepares the routine.
    start = perf_counter()
    for _ in range(_ROUNDS):
        linear(states, weights)
    seconds = (perf_counter() - start) / _ROUNDS
    return float(seconds / MOST_ANSWERS * parameters / weights.numel())
