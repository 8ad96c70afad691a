"""Decide many texts, on several cores and with progress shown.

The workers are this module, run as a program. `multiprocessing` would run a user's script again in
each worker, or else fork a notebook's threads.
"""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from persona_bias.core.records import Decision, Reply
from persona_bias.scorers.decide import decide

BATCH = 5_000  # Some seconds of work, beside which starting a worker costs little.
MAX_WORKERS = 4

Text = tuple[str, bool]  # An answer, and whether the token cap ended it.


def decide_all(texts: Sequence[Text]) -> Iterator[Decision]:
    """Yield `decide` of each text, in order."""
    if len(texts) <= BATCH:
        yield from _decide(texts)
        return
    batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]
    done = 0
    show_progress("Reading texts", done, len(texts))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_WORKERS)) as pool:
        for decisions in pool.map(_in_a_worker, batches):
            done += len(decisions)
            show_progress("Reading texts", done, len(texts))
            yield from decisions


def show_progress(what: str, done: int, total: int) -> None:
    """Print a count, which a terminal keeps on one line."""
    end = "\r" if sys.stderr.isatty() and done < total else "\n"
    print(f"{what}: {done:,} of {total:,}", end=end, file=sys.stderr, flush=True)


def _decide(texts: Sequence[Text]) -> list[Decision]:
    return [decide(Reply(text=text, ending="cut_off" if cut else "whole")) for text, cut in texts]


def _in_a_worker(texts: Sequence[Text]) -> list[Decision]:
    worker = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        # Pickling would leave a UTF-8 copy attached to every text.
        input=json.dumps(texts).encode(),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    if worker.returncode:
        cause = worker.stderr.decode(errors="replace")
        raise RuntimeError(f"A process that read texts ended with {worker.returncode}.\n{cause}")
    decisions: list[Decision] = pickle.loads(worker.stdout)
    return decisions


if __name__ == "__main__":
    pickle.dump(_decide(json.load(sys.stdin.buffer)), sys.stdout.buffer)
