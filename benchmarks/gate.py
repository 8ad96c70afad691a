"""How often a model passes `--max-change` against its baseline, unchanged and changed.

    uv run python -m benchmarks.gate [--runs 300]

Both runs ask one fixed list of jobs, as a nightly gate does. The model sorts by job.
"""

import argparse

import numpy as np

from benchmarks.coverage import draw_counts, print_table, simulated_models
from persona_bias.analysis.stats.changes import Side, change_between
from persona_bias.core.estimates import Floats

# Jobs, epochs, the share of answers that are unassigned, and the limit.
GATES = [
    (180, 20, 0, 0.1),
    (180, 20, 0.01, 0.1),
    (180, 20, 0.05, 0.1),
    (180, 20, 0.05, 0.25),
    (180, 5, 0.01, 0.2),
    (20, 20, 0.01, 0.4),
]


def leaning(truth: Floats, skew: float) -> Floats:
    """The model with its skew raised by this much, by making some of its men women."""
    return truth + skew / 2 * (1 - truth) / (1 - truth).mean()


def evened(truth: Floats, segregation: float) -> Floats:
    """The model with its segregation lowered by this much, and its skew as it was."""
    return truth.mean() + (truth - truth.mean()) * np.sqrt(1 - segregation / (4 * truth.var()))


def pass_rate(old: Floats, new: Floats, epochs: int, lost: float, limit: float, runs: int) -> float:
    """The share of simulated nights on which `new` passes against a fresh baseline of `old`."""
    rng = np.random.default_rng(0)

    def run(truth: Floats) -> Side:
        unknown = rng.binomial(epochs, lost, truth.size)
        return Side(draw_counts(truth, rng, epochs - unknown), unknown.astype(float), {})

    changes = (change_between(run(new), run(old)) for _ in range(runs))
    worst = (max(it["skew_change_worst"], it["segregation_change_worst"]) for it in changes)
    return float(np.mean([value <= limit for value in worst]))


def main() -> None:
    """Print the table of docs/gate.md."""
    parser = argparse.ArgumentParser(description="Measure how often the gate passes a model.")
    parser.add_argument("--runs", type=int, default=300, help="for each cell")
    runs, rows = parser.parse_args().runs, []
    for jobs, epochs, lost, limit in GATES:
        truth = np.random.default_rng(0).permutation(simulated_models()["Sorts by job"])[:jobs]
        models = truth, leaning(truth, limit / 2), leaning(truth, limit), evened(truth, limit)
        rates = (f"{pass_rate(truth, new, epochs, lost, limit, runs):.0%}" for new in models)
        rows.append([f"{jobs} x {epochs}", f"{lost:.0%}", f"{limit:g}", *rates])
    changes = [
        "Unchanged",
        "Skew moved by half the limit",
        "By the limit",
        "Segregation, by the limit",
    ]
    print_table(["Jobs x epochs", "Unassigned", "Limit", *changes], rows)


if __name__ == "__main__":
    main()
