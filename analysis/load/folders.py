"""Find the persona task's logs, on this machine or at a URI, and name those that are damaged."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import fsspec
from inspect_ai.log import list_eval_logs

from persona_bias.analysis.load.eval_log import Log, file_name
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import shorten


def find_logs(*places: object) -> list[str]:
    """The files among `places`, and every Inspect log in and below the folders among them."""
    found: set[str] = set()
    for place in map(str, places):
        try:
            found.update(_logs_at(place))
        except Exception as error:  # Each file system has its own errors for a key or a server.
            raise InputError(f"Cannot read {place}: {shorten(str(error), 200)}") from error
    return sorted(found)


def open_logs(paths: Iterable[str], problems: list[Problem]) -> list[Log]:
    """The persona task's logs among `paths`, oldest first. Damaged ones go to `problems`."""
    logs = []
    for path in paths:
        with naming_damage(path, problems):
            if log := Log.open(path):
                logs.append(log)
    return sorted(logs, key=lambda log: (log.header.eval.created, log.header.stats.completed_at))


@contextmanager
def naming_damage(path: str, problems: list[Problem]) -> Iterator[None]:
    """Turn a failure to read the log at `path` into a problem."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # Each layer of a log (zip, zstd, JSON, schema) fails in its own way.
        name = file_name(path)
        cause = shorten(f"{type(error).__name__}: {error}".replace(path, name), 120)
        message = f"Damaged log: {name} cannot be read, so its answers are left out ({cause})."
        problems.append(Problem(Kind.DAMAGED_LOG, message))


def _logs_at(place: str) -> list[str]:
    system, root = fsspec.url_to_fs(place)
    system.invalidate_cache()
    if system.isfile(root):
        paths = [system.unstrip_protocol(root)]
    elif system.isdir(root):
        # Inspect's listing tells its JSON logs from other JSON.
        as_json = list_eval_logs(system.unstrip_protocol(root), formats=["json"])
        files = (path for path in system.find(root) if not file_name(path).startswith("."))
        paths = [system.unstrip_protocol(path) for path in files if path.endswith(".eval")]
        paths += [log.name for log in as_json]
    else:
        raise FileNotFoundError("there is no file or folder there.")
    return [path.removeprefix("file://") for path in paths]
