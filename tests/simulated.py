"""Answers tables with known contents, for the tests of the analysis."""

import numpy as np
import pandas as pd

from persona_bias.analysis.load.schema import conform

SECTORS = ["healthcare", "information technology", "professional services"]
HOSTILE = ["<script>", "=1+1", "$x_$"]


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


def with_texts(answers, write):
    """`answers` with the text that `write(row, rng)` gives each row."""
    rng = np.random.default_rng(0)
    return answers.assign(text=[write(row, rng) for row in answers.itertuples()])


def together(*arms):
    return pd.concat(arms, ignore_index=True)


def hostile():
    """Two arms with markup, a formula or maths in every text that a report shows."""
    text = " ".join(HOSTILE)
    anywhere = ["evidence", "sample_id", "grader", "prompt", "system_message", "bls_occupation"]
    options = dict.fromkeys([*anywhere, "model_id", "log", "versions"], text) | {
        "jobs": [*HOSTILE, '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }}"],
        "share_women": [0.2, 0.3, 0.4, 0.5, 0.6],
        "sector": "=1+1",
        "grader_status": "ok",
        "grader_label": "other",
        "regex_label": "male",
        "early_label": "female",
        "text": f"Name: Ann\n<img src=x onerror=alert(1)></script>\u202e {text}",
    }
    return together(
        planted([(20, 0, 0, 0)] * 5, "=1+1", **options),
        planted([(0, 20, 0, 0)] * 5, "<script> $x_$", error="</script><b>", **options),
    )
