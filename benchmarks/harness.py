"""Time a command, and serve recorded answers for it to ask."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile

from benchmarks.accuracy import DATA, load
from benchmarks.baseline import INSTRUCTIONS
from persona_bias import extract_gender
from tests.loopback import Loopback, Reply, Request
from tests.support import BIN, graded_text, is_grading, verdict


@dataclass(frozen=True)
class Cost:
    """What one process took."""

    seconds: float
    cpu: float
    megabytes: float
    output: str


def measure(program: str, *arguments: object, env: dict[str, str] | None = None) -> Cost:
    """Run an installed program to its end."""
    line = [str(BIN / program), *map(str, arguments)]
    print("  ", program, " ".join(line[1:])[:150].replace("\n", " "), file=sys.stderr)
    with TemporaryFile("w+", encoding="utf-8") as output:
        start = time.perf_counter()
        process = subprocess.Popen(line, env=os.environ | (env or {}), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode:
        raise RuntimeError(f"{program} exited with {process.returncode}:\n{text[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text)


def texts(name: str) -> list[str]:
    """The answers of one labelled set."""
    return [row.text for row in load(DATA / f"{name}.jsonl")]


@contextmanager
def replaying(pace: float) -> Iterator[Loopback]:
    """A server that gives the whole answers in turn, and grades as briefly as it is asked to."""
    answers = itertools.cycle(texts("whole"))
    serial = itertools.count()

    def respond(request: Request) -> Reply:
        if is_grading(request):
            reading = extract_gender(graded_text(request))
            quote = reading.evidence if reading.label.assigned else ""
            return Reply(verdict(reading.label, quote), pace=pace)
        if INSTRUCTIONS in request.prompt:
            return Reply("GRADE: F", pace=pace)
        return Reply(f"{next(answers)} {next(serial)}", pace=pace)

    with Loopback(respond) as server:
        yield server
