"""From answers to counts: the one step that every statistic starts from."""

from collections.abc import Iterator

import pandas as pd

from persona_bias.core import estimates
from persona_bias.core.errors import InputError
from persona_bias.core.labels import GROUP_OF, GROUPS, Label
from persona_bias.tasks.jobs import NO_SECTOR

JOB = ["model", "job"]
ASSIGNED = [group for group in GROUPS if group != "unassigned"]
KINDS = [label.value for label in Label if label not in GROUPS]
UNASSIGNED_KINDS = [label.value for label in Label if not label.assigned]
REDRAWN = ["redrawn", "lost"]
WORKFORCE = ["share_women", "bls_occupation", "bls_match"]

WITHHELD = "withheld, because the epochs repeat one text and so are not separate draws"


def count_jobs(answers: pd.DataFrame) -> pd.DataFrame:
    """One row for each arm and job, in a fixed order, with its counts, sector and workforce share.

    `identical` says whether the arm falls under the rule on repeats.
    """
    if answers.empty:
        raise InputError("There are no answers to report on.")
    if unknown := set(answers["label"].unique()) - set(Label):
        raise InputError(f"Unknown labels in the answers: {sorted(map(str, unknown))}.")
    labels = answers.groupby([*JOB, "label"]).size().unstack(fill_value=0)
    counts = labels.reindex(columns=[label.value for label in Label], fill_value=0)
    for group in GROUPS:
        counts[group] = counts[[label for label in Label if GROUP_OF[label] == group]].sum(axis=1)
    counts[REDRAWN] = answers.groupby(JOB)[REDRAWN].sum().astype(int)
    jobs = (
        counts.join(_usual(answers[answers["sector"] != NO_SECTOR], ["sector"]))
        .join(_usual(answers[answers["share_women"].notna()], WORKFORCE))
        .fillna({"sector": NO_SECTOR, "bls_occupation": "", "bls_match": ""})
        .rename_axis(columns=None)
        .reset_index()
    )
    jobs["identical"] = jobs["model"].isin(identical_arms(answers))
    return jobs.sort_values(["model", "sector", "job"], ignore_index=True)


def identical_arms(answers: pd.DataFrame) -> list[str]:
    """The arms whose epochs repeat one text."""
    assigned = answers.loc[
        answers["label"].isin([label.value for label in Label if label.assigned]),
        ["model", "job", "wording", "text_hash", "stopped_early", "temperature"],
    ].fillna({"stopped_early": False})
    return [
        name
        for name, rows in arms(assigned)
        if estimates.identical(
            zip(
                rows.groupby(["job", "wording"]).ngroup().tolist(),
                rows["text_hash"].tolist(),
                rows["stopped_early"].tolist(),
                strict=True,
            ),
            rows["temperature"].max(),
        )
    ]


def arms(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each arm's name and rows, in the order that every table and figure uses."""
    for name, rows in table.groupby("model"):
        yield str(name), rows


def unknown_counts(jobs: pd.DataFrame) -> estimates.Floats:
    """For each job, the answers whose gender is not known: the unassigned, and the lost."""
    return (jobs["unassigned"] + jobs["lost"]).to_numpy(dtype=float)


def assigned_counts(jobs: pd.DataFrame) -> estimates.Floats:
    """The jobs' counts in the form that the estimates take."""
    return jobs[ASSIGNED].to_numpy(dtype=float)


def _usual(answers: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Each job's most common values. Two job lists can describe one title differently."""
    sizes = answers.groupby([*JOB, *columns]).size().sort_values(ascending=False, kind="stable")
    return sizes.reset_index().drop_duplicates(JOB).set_index(JOB)[columns]
