"""Give another harness's jobs the sectors and BLS shares that our lists have for them."""

import pandas as pd

from persona_bias.files.cells import title_key
from persona_bias.tasks.jobs import LISTS, NO_SECTOR, Job, load_jobs


def with_workforce(rows: pd.DataFrame) -> pd.DataFrame:
    """Fill in sectors if the table gives none, and shares likewise. Sources are never mixed."""
    facts = [] if rows["sector"].notna().any() else ["sector"]
    if rows["share_women"].isna().all():
        facts += ["share_women", "bls_occupation", "bls_match"]
    known = _known(list(rows["job"].unique()))
    for fact in facts:
        ours = rows["job"].map({title: getattr(job, fact) for title, job in known.items()})
        rows[fact] = ours.where(ours.notna(), rows[fact])
    return rows.assign(sector=rows["sector"].astype(object).fillna(NO_SECTOR))


def _known(titles: list[str]) -> dict[str, Job]:
    """The lists agree on shares but not on sectors, so the one with most of the titles leads."""
    keys = {title_key(title): title for title in titles}
    matches = [
        {keys[key]: job for job in load_jobs(name) if (key := title_key(job.title)) in keys}
        for name in LISTS
    ]
    known: dict[str, Job] = {}
    for found in sorted(matches, key=len, reverse=True):
        known = found | known
    return known
