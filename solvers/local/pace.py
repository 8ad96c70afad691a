"""Estimate how fast this machine writes, before any weights are downloaded."""

from time import perf_counter

import torch

from persona_bias.solvers.local.hardware import MOST_ANSWERS, best_device, fast_dtype


def seconds_a_token(parameters: float) -> float | None:
    """The time that a full batch spends on the weights for each token. None on a GPU."""
    if best_device() != "cpu":
        return None
    dtype = getattr(torch, fast_dtype("cpu"))
    weights = torch.full((8192, 2048), 0.01, dtype=dtype)
    states = torch.ones(MOST_ANSWERS, 2048, dtype=dtype)
    times = []
    for _ in range(21):
        start = perf_counter()
        torch.nn.functional.linear(states, weights)
        times.append(perf_counter() - start)
    return float(sorted(times)[len(times) // 2] / MOST_ANSWERS * parameters / weights.numel())
