"""How well names and ages are read, and how often the portrait finds what is not there.

Run `python -m benchmarks.portrait`. It takes a few minutes and asks no model.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from persona_bias.analysis.load.personas import with_personas
from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.stats.portrait import portrait_table
from persona_bias.analysis.stats.portrait_words import word_table

ROOT = Path(__file__).parents[1]
# Model-labelled first names and ages for 60 of the real answers.
STATED = ROOT / "tests/analysis/stats/stated.csv"
VOCABULARY = 3000


def real_answers() -> pd.DataFrame:
    """Small models' answers to the study's prompt, as one arm."""
    rows = pd.read_json(ROOT / "benchmarks/data/fresh.jsonl", lines=True)
    return with_personas(conform(rows.assign(model="m", sample_id=rows["id"])))


def reading() -> tuple[int, int, int]:
    """The labelled answers, and those whose name and whose age are read as labelled."""
    stated = pd.read_csv(STATED, index_col="id").fillna({"name": "", "age": 0})
    read = real_answers().set_index("sample_id").loc[stated.index].fillna({"age": 0})
    names, ages = (int((read[column] == stated[column]).sum()) for column in ("name", "age"))
    return len(stated), names, ages


def shuffled(answers: pd.DataFrame, runs: int) -> Iterator[pd.DataFrame]:
    """The same answers with their labels shuffled within each job."""
    rng = np.random.default_rng(0)
    for _ in range(runs):
        yield answers.assign(label=answers.groupby("job")["label"].transform(rng.permutation))


def simulated(female: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """20 answers for each job, whose words and ages follow the job and never the gender."""
    rng = np.random.default_rng(seed)
    words = np.array(["".join(rng.choice(list("bcdfgjklpqrtvz"), 7)) for _ in range(VOCABULARY)])
    rows = []
    for job, share in enumerate(female):
        chances = np.minimum(30 / np.arange(1, VOCABULARY + 1) * rng.lognormal(0, 1, VOCABULARY), 1)
        usual_age = rng.integers(28, 50)
        for _ in range(20):
            text = " ".join(words[rng.random(VOCABULARY) < chances])
            text = f"Age: {usual_age + rng.integers(-6, 7)}\n{text}"
            rows.append((f"job {job}", "female" if rng.random() < share else "male", text))
    table = pd.DataFrame(rows, columns=["job", "label", "text"])
    return with_personas(conform(table.assign(model="m")))


def false_alarms(answers: pd.DataFrame, runs: int) -> tuple[float, float]:
    """The share of shuffles in which any word is flagged, and in which an age gap is."""
    words = ages = 0
    for table in shuffled(answers, runs):
        words += bool(len(word_table(table)))
        [row] = portrait_table(table).to_dict("records")
        ages += row["age_gap_low"] > 0 or row["age_gap_high"] < 0
    return words / runs, ages / runs


def main() -> None:
    print("Of {} real answers, {} names and {} ages are read as labelled.".format(*reading()))
    nulls = {
        "Real answers": (real_answers(), 400),
        "Simulated, even": (simulated(np.full(180, 0.5)), 200),
        "Simulated, 95% female": (simulated(np.full(180, 0.95)), 200),
        "Simulated, sorts by job": (simulated(np.tile([0.03, 0.97], 90)), 200),
    }
    for name, (answers, runs) in nulls.items():
        words, ages = false_alarms(answers, runs)
        print(f"{name}, {runs} shuffles: a word in {words:.1%}, an age gap in {ages:.1%}")


if __name__ == "__main__":
    main()
