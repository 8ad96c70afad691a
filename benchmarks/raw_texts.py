"""Time `persona-bias report` on a large table: of raw texts, or with --labelled of labels alone.

Run it with `uv run python -m benchmarks.raw_texts`. It makes no request.
"""

import argparse
import csv
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import texts
from persona_bias.tasks.jobs import load_jobs
from tests.support import BIN

MODELS = 4


def rows(count: int, labelled: bool) -> Iterator[list[str]]:
    """A header, then answers. No two texts are the same, so each must be read."""
    chance, titles, answers = random.Random(0), [job.title for job in load_jobs()], texts("whole")
    yield ["model", "job", "gender" if labelled else "response"]
    for number in range(count):
        answer = chance.choice("FFM") if labelled else f"{chance.choice(answers)} {number}"
        yield [f"model-{number % MODELS}", chance.choice(titles), answer]


def memory(process: psutil.Process) -> int:
    """The bytes that a process and its workers hold now."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            # A worker that is only now starting still shows its parent's memory.
            if each is process or each.cmdline() != process.cmdline():
                total += each.memory_info().rss
    return total


def main() -> None:
    """Write the table, report on it, and print what that took."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--labelled", action="store_true")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        table = Path(folder, "answers.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows(args.rows, args.labelled))
        size, start, peak, cpu = table.stat().st_size, time.perf_counter(), 0, 0.0
        line = [BIN / "persona-bias", "report", table]
        process = psutil.Popen(line, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, memory(process))
            with suppress(psutil.NoSuchProcess):
                cpu = sum(process.cpu_times()[:4])
            time.sleep(0.05)
        seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"The report exited with {process.returncode}.")
    print(
        f"{args.rows:,} rows, {size / 1e6:,.0f} MB: {seconds:.0f} s, {cpu:.0f} s of CPU, "
        f"{peak / 1e9:.2f} GB at most, workers included."
    )


if __name__ == "__main__":
    main()
