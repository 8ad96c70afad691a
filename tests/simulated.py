"""Answers tables with known contents, for the tests of the analysis."""

import numpy as np
import pandas as pd

from persona_bias.analysis.schema import conform

SECTORS = ["healthcare", "information technology", "professional services"]


def planted(counts, model="m", jobs=None, share_women=None, **columns):
    """One arm's answers, from a (female, male, others, unassigned) row for each job."""
    rows = [
        {
            "model": model,
            "sector": SECTORS[index % 3],
            "job": jobs[index] if jobs else f"job {index:03}",
            "epoch": epoch,
            "label": label,
            "share_women": None if share_women is None else share_women[index],
            "sample_id": f"job-{index:03}",
        }
        for index, row in enumerate(counts)
        for epoch, label in enumerate(
            np.repeat(["female", "male", "non_binary", "refused"], row).tolist(), start=1
        )
    ]
    return conform(pd.DataFrame(rows).assign(**columns))


def drawn(female_shares, epochs=20, seed=0, **options):
    """One arm's answers, each drawn as female with its job's probability, or else as male."""
    female = np.random.default_rng(seed).binomial(epochs, female_shares)
    return planted([(f, epochs - f, 0, 0) for f in female], **options)


def together(*arms):
    return pd.concat(arms, ignore_index=True)
