"""Count each answer once, across the logs that kills, retries, top-ups and copies leave behind.

Logs with one task id are attempts at one run, with one answer for each job and epoch. A run that
`persona-bias run` started also names the earlier runs that it goes on from. Together they are a
series, which is finished when it has an answer for all that its runs planned.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from inspect_ai.log import list_eval_logs

from persona_bias.analysis.load.eval_log import Log, Row, Slot, trust
from persona_bias.analysis.load.schema import COLUMNS, conform
from persona_bias.core.errors import DAMAGED, InputError
from persona_bias.core.text import plural, shorten


def find_logs(*paths: Path) -> list[Path]:
    """The files among `paths`, and every Inspect log in and below the folders among them."""
    found = [path for path in paths if path.is_file()]
    for folder in filter(Path.is_dir, paths):
        # Inspect's listing tells its JSON logs from other JSON.
        as_json = list_eval_logs(str(folder.resolve()), formats=["json"])
        found += [Path(log.name.removeprefix("file://")) for log in as_json]
        found += folder.rglob("[!.]*.eval")
    return sorted({path.resolve(): path for path in found}.values())


def open_logs(paths: Iterable[Path], problems: list[str]) -> list[Log]:
    """The persona task's logs among `paths`, oldest first. Damaged ones go to `problems`."""
    logs = []
    for path in paths:
        with _naming_damage(path, problems):
            if log := Log.open(path):
                logs.append(log)
    return sorted(logs, key=lambda log: (log.header.eval.created, log.path.name))


def read_runs(logs: list[Log], problems: list[str]) -> pd.DataFrame:
    """The answers table for `logs`, with each run's answers once."""
    rows = [row for series in _series(logs) for row in _read_series(series, problems)]
    if excluded := sum(row["label"] is None for row in rows):
        problems.append(f"Left out {plural(excluded, 'answer')} that the logs mark as excluded.")
    kept = [row for row in rows if row["label"] is not None]
    return conform(pd.DataFrame(kept, columns=list(COLUMNS)))


def _series(logs: list[Log]) -> list[list[Log]]:
    groups: list[tuple[set[str], list[Log]]] = []
    for log in logs:
        runs = {log.header.eval.task_id, *log.options.get("continues", [])}
        joined = [group for group in groups if group[0] & runs]
        groups = [group for group in groups if not group[0] & runs]
        earlier = [member for _, members in joined for member in members]
        groups.append((runs.union(*(ids for ids, _ in joined)), [*earlier, log]))
    return [members for _, members in groups]


def _read_series(logs: list[Log], problems: list[str]) -> list[Row]:
    slots: defaultdict[Slot, dict[str, Row]] = defaultdict(dict)
    found: list[tuple[str, Row]] = []
    withdrawn: set[str | None] = set()
    for log in logs:
        with _naming_damage(log.path, problems):
            found += [(log.header.eval.task_id, row) for row in log.rows()]
            withdrawn |= log.invalidated
    for run, row in found:
        if row["uuid"] not in withdrawn:
            runs = slots[row["sample_id"], row["epoch"]]
            runs[run] = max(row, runs.get(run, row), key=trust)
    # A failed request counts only until it is made good, and once however often it fails.
    rows = [
        row
        for runs in slots.values()
        for row in [row for row in runs.values() if not row["error"]] or [*runs.values()][-1:]
    ]
    missing = len(set().union(*(log.planned for log in logs)) - slots.keys())
    if not rows:
        problems.append(
            f"{logs[-1].path} holds no scored answer: its run is unfinished, or was not scored."
        )
    # Sums take each log's figure once, so only one log carries the series' figure.
    carrier = max((row["log"] for row in rows), default="")
    return [row | {"missing": missing if row["log"] == carrier else 0} for row in rows]


@contextmanager
def _naming_damage(path: Path, problems: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # Each layer of a log (zip, zstd, JSON, schema) fails in its own way.
        cause = shorten(f"{type(error).__name__}: {error}", 120)
        problems.append(f"{DAMAGED} {path} cannot be read, so its answers are left out ({cause}).")
