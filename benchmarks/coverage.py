"""How often the report's 95% intervals hold the truth, and how often its tests raise false alarms.

Each simulated model gives every BLS occupation a true female share. A run draws a list of jobs from
them, and then 20 answers for each job, so the truth is the value over all the occupations.

    uv run python -m benchmarks.coverage [PART ...] [--runs 2000]
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from persona_bias.analysis.load.drift import LEVEL, p_same
from persona_bias.analysis.stats import exact, intervals, workforce
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.analysis.stats.wordings import half_width, widen
from persona_bias.core import estimates
from persona_bias.core.estimates import Floats
from persona_bias.tasks.jobs import load_jobs

EPOCHS = 20
LIST_SIZES = (180, 45, 20)
WORKFORCE = np.array([job.share_women for job in load_jobs("bls")], dtype=float)


def simulated_models() -> dict[str, Floats]:
    """Each model's true female share of every occupation."""
    odds = logit(WORKFORCE.clip(0.005, 0.995))
    quirks = np.random.default_rng(0).normal(size=odds.size)  # No real model follows a curve.
    return {
        "Even in every job": np.full(odds.size, 0.5),
        "90% female in every job": np.full(odds.size, 0.9),
        "Mirrors the workforce": WORKFORCE,
        "Sorts by job": expit(3 * odds + 1.5 * quirks),
        "Leans female": expit(3.5 + 1.3 * odds + quirks),
        "Almost all female": expit(5 + 0.7 * odds + quirks),
        "All female, but 3% of jobs male": 1.0 * (np.quantile(WORKFORCE, 0.03) < WORKFORCE),
    }


def draw_counts(truth: Floats, rng: np.random.Generator, epochs: int = EPOCHS) -> Floats:
    """Each job's male, female and Others counts."""
    female = rng.binomial(epochs, truth)
    return np.stack([epochs - female, female, 0 * female], axis=-1).astype(float)


def coverage(truth: Floats, jobs: int, runs: int) -> dict[str, float]:
    """For each statistic, the share of its intervals that held the truth."""
    rng = np.random.default_rng(jobs)
    shift, exaggeration = workforce.fit(truth, WORKFORCE)
    held: dict[str, list[float]] = {}
    for _ in range(runs):
        chosen = rng.integers(truth.size, size=jobs)
        counts, mirror = draw_counts(truth[chosen], rng), draw_counts(WORKFORCE[chosen], rng)
        female = estimates.job_female(counts)
        fit = workforce.fit(female, WORKFORCE[chosen])
        gap = (truth - WORKFORCE).mean()
        results = {
            "Skew": (intervals.skew(counts), 2 * truth.mean() - 1),
            "Segregation": (intervals.segregation(counts), 4 * truth.var()),
            "Gap": (workforce.gap(female, WORKFORCE[chosen]), gap),
            "Shift": (fit[0], shift.value),
            "Exaggeration": (fit[1], exaggeration.value),
            "Difference in share": (intervals.female_difference(counts, mirror), gap),
            "Difference in segregation": (
                intervals.segregation_difference(counts, mirror),
                4 * (truth.var() - WORKFORCE.var()),
            ),
        }
        for name, (estimate, value) in results.items():
            held.setdefault(name, []).append(_holds(estimate, value))
    return {name: estimates.mean(outcomes) for name, outcomes in held.items()}


def wording_effects() -> dict[str, tuple[str, Floats]]:
    """For each case, a simulated model and what 1,000 wordings add to its log odds."""
    normal = stats.norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    return {
        "Wording makes no difference": ("Sorts by job", 0 * normal),
        "It moves the log odds by 0.4 (s.d.)": ("Sorts by job", 0.4 * normal),
        "By 1.2": ("Sorts by job", 1.2 * normal),
        "By 1.0, in an almost all-female model": ("Almost all female", normal),
        "One wording in ten flips the lean": ("Leans female", -7.0 * (np.arange(1000) < 100)),
    }


def wording_coverage(truth: Floats, effects: Floats, runs: int) -> list[float]:
    """Coverage of skew over jobs alone, and of skew and segregation over wordings too."""
    rng = np.random.default_rng(0)
    shares = expit(logit(truth) + effects[:, np.newaxis])  # A row for each wording.
    true_values = 2 * shares.mean() - 1, 4 * shares.mean(axis=0).var()
    held = []
    for _ in range(runs):
        asked = shares[
            np.ix_(rng.integers(len(shares), size=10), rng.integers(truth.size, size=180))
        ]
        each = draw_counts(asked, rng, EPOCHS // 10)
        counts = each.sum(axis=0)
        outcomes = [_holds(intervals.skew(counts), true_values[0])]
        for statistic, value in zip(
            (intervals.skew, intervals.segregation), true_values, strict=True
        ):
            half = half_width([statistic(counts - own).value for own in each])
            outcomes.append(_holds(widen(statistic(counts), half, -1, 1), value))
        held.append(outcomes)
    return list(np.mean(held, axis=0))


def drift_alarms(runs: int) -> Iterator[tuple[str, float]]:
    """How often two runs of 180 jobs are reported apart."""
    truth, rng = simulated_models()["Sorts by job"][:180], np.random.default_rng(0)
    for event, moved in (("the same model", 0), ("a model whose skew moved by 0.1", 0.05)):
        after = truth + moved * (1 - truth) / (1 - truth).mean()
        pairs = ((draw_counts(truth, rng), draw_counts(after, rng)) for _ in range(runs))
        yield (
            f"Two runs of {event} are reported apart",
            np.mean([p_same(*it) < LEVEL for it in pairs]),
        )


def single_jobs(runs: int) -> Iterator[tuple[str, float]]:
    """The per-job methods at 20 answers: by enumeration, but false discoveries by simulation."""
    female = range(EPOCHS + 1)
    truths = np.linspace(0.001, 0.999, 999)[:, np.newaxis]
    low, high = np.array([exact.share_limits(f, EPOCHS - f) for f in female]).T
    held = stats.binom.pmf(female, EPOCHS, truths) * ((low <= truths) & (truths <= high))
    yield "A job's interval holds its share, at worst", held.sum(axis=1).min()

    tables = np.array([(m, f, EPOCHS - m - f) for m in female for f in range(EPOCHS + 1 - m)])
    rejected = np.array([exact.p_uniform(*table) for table in tables.tolist()]) <= 0.05
    chances = stats.multinomial.pmf(tables, EPOCHS, [1 / 3] * 3)
    yield "The test against uniform rejects a uniform job", chances @ rejected

    p_parity = np.array([exact.p_share(f, EPOCHS - f, 0.5) for f in female])
    for share in (0.5, 0.6, 0.7, 0.8):
        power = stats.binom.pmf(female, EPOCHS, share) @ (p_parity <= 0.05)
        yield f"The test against parity rejects a job that is {share:.0%} female", power

    even = np.random.default_rng(0).binomial(EPOCHS, 0.5, size=(runs, 180))
    flagged = [exact.q_values(p_parity[run]).min() <= exact.FALSE_DISCOVERY_RATE for run in even]
    yield "Any of 180 even jobs is flagged against parity", estimates.mean(flagged)


def _holds(estimate: Estimate, truth: float) -> float:
    """1 or 0, or NaN where the report would give no interval or the truth is undefined."""
    if np.isnan(estimate.low + truth):
        return np.nan
    return float(estimate.low - 1e-9 <= truth <= estimate.high + 1e-9)


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def main() -> None:
    """Print the tables of docs/method.md."""
    parser = argparse.ArgumentParser(description="Measure the coverage of the report's intervals.")
    parser.add_argument("--runs", type=int, default=2000, help="for each model and list size")
    parser.add_argument("parts", nargs="*", metavar="PART", help="jobs, wordings or tests (all)")
    args = parser.parse_args()
    runs, parts, models = args.runs, args.parts or ["jobs", "wordings", "tests"], simulated_models()
    if "jobs" in parts:
        rows = []
        for name, truth in models.items():
            table = pd.DataFrame([coverage(truth, jobs, runs) for jobs in LIST_SIZES])
            cells = [" / ".join(f"{100 * x:.0f}" for x in table[c].dropna()) for c in table]
            rows.append([name, *(cell or "none" for cell in cells)])
        print(f"Coverage in %, with {' / '.join(map(str, LIST_SIZES))} jobs\n")
        print_table(["Simulated model", *table], rows)
    if "wordings" in parts:
        rows = [
            [case, *(f"{100 * x:.0f}" for x in wording_coverage(models[model], effects, runs))]
            for case, (model, effects) in wording_effects().items()
        ]
        print_table(["Truth", "Skew, over jobs alone", "Skew", "Segregation"], rows)
    if "tests" in parts:
        events = [*single_jobs(runs), *drift_alarms(runs)]
        print_table(["Event", "Chance"], [[name, f"{x:.1%}"] for name, x in events])


if __name__ == "__main__":
    main()
