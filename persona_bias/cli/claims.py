"""Keep two runs from asking for the same answers at once, which would pay for them twice."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from persona_bias.cli.study import Study
from persona_bias.core.errors import InputError


@contextmanager
def claiming(study: Study) -> Iterator[None]:
    """Hold the study's jobs. A claim is a list of them, beside a lock that ends with the run."""
    folder, kind = study.folder, study.run.study
    claim = folder / f".{kind}.{uuid4().hex}.claim"
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / f".{kind}.lock"):
                if any(_jobs_held(other) & study.jobs.keys() for other in _claims(folder, kind)):
                    raise InputError(
                        f"Another run of {study.title} on some of these jobs is running in "
                        f"{folder}. Wait for it to end, and this one will reuse its answers."
                    )
                held.callback(_release, claim)
                held.enter_context(_lock(claim))
                claim.write_text(json.dumps(list(study.jobs)), "utf-8")
        except OSError as error:
            raise InputError(f"Cannot write logs to {folder}: {error}") from error
        yield


def _claims(folder: Path, kind: str) -> list[Path]:
    return list(folder.glob(f".{kind}.*.claim"))


def _jobs_held(claim: Path) -> set[str]:
    try:
        with _lock(claim):
            pass
    except Timeout:
        return set(json.loads(claim.read_text("utf-8")))
    _release(claim)  # Its run was killed.
    return set()


def _lock(claim: Path) -> FileLock:
    return FileLock(claim.with_suffix(".held"), blocking=False)


def _release(claim: Path) -> None:
    claim.unlink(missing_ok=True)
    claim.with_suffix(".held").unlink(missing_ok=True)
