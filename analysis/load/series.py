"""Count each answer once, across the logs that kills, retries, top-ups and copies leave behind.

Logs with one task id are attempts at one run, with one answer for each job and epoch. A run that
`persona-bias run` started also names the earlier runs that it goes on from, and runs with one seed
ask for the same draws. Together they are a series. Each model that answered in a series is finished
when it has given all that its runs planned.
"""

from collections import defaultdict

import pandas as pd

from persona_bias.analysis.load.arms import REQUEST, who_answered
from persona_bias.analysis.load.copies import best_first
from persona_bias.analysis.load.eval_log import Copy, Log, Slot
from persona_bias.analysis.load.folders import naming_damage
from persona_bias.analysis.load.schema import conform
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import plural

# What the logs know beyond the answers table.
_FLAGS = ["excluded", "withdrawn", "watched", "failed_in_transport"]
EXTRA = ["series", "run", "uuid", "server", "path", "who", *_FLAGS]
SLOT = ["series", "who", "sample_id", "epoch"]


def read_logs(logs: list[Log], problems: list[Problem], texts: bool = False) -> pd.DataFrame:
    """The answers table for `logs`, with each run's answers once."""
    return counted(standing_answers(series_of(logs), problems, texts), problems)


def standing_answers(
    all_series: list[list[Log]], problems: list[Problem], texts: bool = False
) -> pd.DataFrame:
    """What fills each slot of each series, with the `EXTRA` columns, in the order of arrival."""
    rows: list[dict[str, object]] = []
    for number, series in enumerate(all_series):
        before = len(rows), len(problems)
        for log in series:
            shared = vars(log.arm) | {
                "series": number,
                "run": log.header.eval.task_id,
                "path": log.path,
            }
            with naming_damage(log.path, problems):
                rows += [shared | _row(copy) for copy in log.copies(texts)]
        if series and (len(rows), len(problems)) == before:
            message = f"{series[-1].name} holds no answer: its run failed, or has only begun."
            problems.append(Problem(Kind.EMPTY_LOG, message))
    copies = conform(pd.DataFrame(rows), keep=EXTRA).astype(dict.fromkeys(_FLAGS, bool))
    if copies.empty:
        return copies
    # A failed request names no model, and nor does every stream. The answers around it do.
    copies["served_model"] = who_answered(copies, ["path"])
    copies["who"] = who_answered(copies, REQUEST)
    return _with_missing(_fill_slots(copies), all_series)


def counted(standing: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """The answers table, without the answers that the user excluded."""
    if excluded := standing["excluded"].sum():
        message = f"Left out {plural(excluded, 'answer')} that the logs mark as excluded."
        problems.append(Problem(Kind.EXCLUDED, message))
    return conform(standing[~standing["excluded"]])


def series_of(logs: list[Log]) -> list[list[Log]]:
    """`logs`, grouped into series, each in the order given."""
    groups: list[tuple[set[object], list[Log]]] = []
    for log in logs:
        ties: set[object] = {log.header.eval.task_id, *log.run.continues}
        if log.config.seed is not None:
            ties.add((log.arm, log.config.seed, log.run.stop_early))
        joined = [group for group in groups if group[0] & ties]
        groups = [group for group in groups if not group[0] & ties]
        earlier = [member for _, members in joined for member in members]
        groups.append((ties.union(*(ids for ids, _ in joined)), [*earlier, log]))
    order = {log.path: place for place, log in enumerate(logs)}
    return [sorted(members, key=lambda log: order[log.path]) for _, members in groups]


def slots(answers: pd.DataFrame) -> set[Slot]:
    """The sample ids and epochs that these answers fill."""
    return set(zip(answers["sample_id"].tolist(), answers["epoch"].tolist(), strict=True))


def mark_missing(standing: pd.DataFrame, rows: pd.DataFrame, missing: int) -> None:
    """Record what some rows lack. Sums take each log's figure once, so only one log has it."""
    logs = rows.loc[~rows["excluded"], "log"]
    standing.loc[logs.index[logs == logs.max()], "missing"] = missing


def _row(copy: Copy) -> dict[str, object]:
    records = (copy.occupation, copy.asking, copy.decision, copy.origin)
    row = {name: value for record in records for name, value in vars(record).items()}
    return row | {
        "draw": copy.asking.draw or copy.uuid,
        "uuid": copy.uuid,
        "excluded": copy.excluded,
        "withdrawn": copy.withdrawn,
    }


def _fill_slots(copies: pd.DataFrame) -> pd.DataFrame:
    """Choose among the requests made for each slot, and keep count of those drawn again."""
    copies["withdrawn"] = copies.groupby("uuid")["withdrawn"].transform("any")
    requests = best_first(copies).drop_duplicates(["series", "uuid"])
    # Keeping the watched answers that never settled would favour them, so all that were watched go.
    distrusted = requests.groupby([*REQUEST, "who"], dropna=False)["stopping_off"].transform("any")
    watched = requests["watched"] | requests["stopped_early"].fillna(False)
    void = requests["withdrawn"] | (distrusted & watched)

    # A failed request counts only until it is made good, and once however often it fails.
    usable = requests[~void]
    answered = usable[usable["error"] == ""].drop_duplicates([*SLOT, "run"])
    kept = pd.concat([answered, usable[usable["error"] != ""]])
    kept = kept[(kept["error"] == "") | ~kept.duplicated(SLOT)]

    gone = requests.drop(kept.index)
    lost = gone["withdrawn"] | ((gone["error"] != "") & ~gone["failed_in_transport"])
    gone = gone.assign(redrawn=gone["redrawn"] + 1, lost=gone["lost"] + lost.astype(int))
    heirs = kept.drop_duplicates(SLOT)
    tally = heirs[SLOT].join(gone.groupby(SLOT)[["redrawn", "lost"]].sum(), on=SLOT)
    for count in ("redrawn", "lost"):
        kept.loc[heirs.index, count] += tally[count].fillna(0)
    return kept.sort_index()


def _with_missing(standing: pd.DataFrame, all_series: list[list[Log]]) -> pd.DataFrame:
    for number, series in standing.groupby("series"):
        answered_in = series.groupby("path")["who"].agg(set).to_dict()
        planned: defaultdict[str, set[Slot]] = defaultdict(set)
        answerers = {series["who"].iloc[0]}
        for log in all_series[int(str(number))]:
            # A log in which nothing was answered was an attempt to go on from the one before it.
            answerers = answered_in.get(log.path, answerers)
            for who in answerers:
                planned[who] |= log.planned
        for who, rows in series.groupby("who"):
            mark_missing(standing, rows, len(planned[str(who)] - slots(rows)))
    return standing
