"""Measure tokens, time and memory, side by side with the plain Inspect task.

uv run python -m benchmarks.cost [PART ...]

All parts take about half an hour on two cores, and want the machine to themselves.
"""

import argparse
import os
import platform
import shutil
import sys
import timeit
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import accuracy
from benchmarks.harness import Cost, measure, replaying, texts
from persona_bias import extract_gender, load_answers
from tests.real_ollama import PARALLEL, serving
from tests.support import ROOT, asked

Row = tuple[str, str, str, str]  # What, the two measurements, and their ratio.

BASELINE = ROOT / "benchmarks/baseline.py"
MODELS = [f"openai/gpt-4o{suffix}" for suffix in ("", "-mini", "-2024-08-06", "-2024-11-20")]
SECONDS_A_TOKEN = 0.01
TIMED_READ = """
import glob, time
from inspect_ai.log import read_eval_log
from persona_bias import load_answers
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""


def compare(what: str, theirs: float, ours: float, unit: str) -> Row:
    digits = 0 if min(theirs, ours) >= 40 else 1 if min(theirs, ours) >= 1 else 2
    shown = (f"{value:,.{digits}f} {unit}" for value in (theirs, ours))
    return what, next(shown), next(shown), f"{theirs / ours:.2f}x"


def evaluate(task: object, env: dict[str, str], *options: object) -> Cost:
    return measure("inspect", "eval", task, "--model", MODELS[0], *options, env=env)


def run(model: str, env: dict[str, str], *options: object) -> Cost:
    return measure("persona-bias", "run", "--model", model, *options, env=env)


def tokens() -> Iterator[Row]:
    """Tokens counted at a server that replays whole answers at 100 tokens a second."""
    total, generated = {}, {}
    for name, task, *options in [
        ("baseline", BASELINE),
        ("whole", "persona_bias/persona"),
        ("stopped", "persona_bias/persona", "-T", "stop_early=true"),
    ]:
        with replaying(SECONDS_A_TOKEN) as server:
            # More streams than one core can follow would let the server run ahead of the client.
            size = ("--epochs", 5, "--max-connections", 20 if options else 200)
            evaluate(task, server.env, *size, *options, "--log-dir", name)
        total[name] = sum(r.input_tokens + r.sent_tokens for r in server.requests) / 900
        if name != "baseline":
            labelled = load_answers(name)["label"].isin(["male", "female", "non_binary", "other"])
            generated[name] = sum(r.sent_tokens for r in asked(server)) / labelled.sum()
    yield compare("All tokens an answer, default", total["baseline"], total["whole"], "tokens")
    yield compare(
        "All tokens an answer, `stop_early`", total["baseline"], total["stopped"], "tokens"
    )
    what = "Generated for each labelled persona, whole against `stop_early`"
    yield compare(what, generated["whole"], generated["stopped"], "tokens")


def labels() -> Iterator[Row]:
    """Labels that stopping would change, and the reader's own speed."""
    for name in ("whole", "smollm2", "fresh", "tricky"):
        answers = texts(name)
        changed = sum(
            extract_gender(accuracy.stopped(text)).label != extract_gender(text).label
            for text in answers
        )
        yield f"Labels changed by stopping, `{name}`", "", f"{changed} of {len(answers)}", ""
    answer = texts("whole")[0]
    for what, text in {"a whole answer": answer, "1 MB": answer * (10**6 // len(answer))}.items():
        seconds = min(timeit.repeat(lambda text=text: extract_gender(text), number=1, repeat=9))
        yield f"`extract_gender`, {what}", "", f"{1000 * seconds:.1f} ms", ""


def study() -> Iterator[Row]:
    """CPU, reading and reporting at the study's size, with no pacing."""
    with replaying(0) as server:
        plain = evaluate(BASELINE, server.env, "--log-dir", "baseline")
        task = evaluate("persona_bias/persona", server.env, "--log-dir", "ours/0")
        runs = [run(m, server.env, "--log-dir", f"ours/{m[7:]}") for m in MODELS[1:]]
    one = sorted(runs, key=lambda cost: cost.cpu)[1]
    yield compare("CPU an answer, `inspect eval`", plain.cpu / 3.6, task.cpu / 3.6, "ms")
    what = "CPU an answer, `persona-bias run` with its report"
    yield compare(what, plain.cpu / 3.6, one.cpu / 3.6, "ms")

    (log,) = Path("baseline").glob("*.eval")
    for copy in range(3):
        shutil.copy(log, f"baseline/{copy}.eval")
    theirs, ours = (
        float(measure("python", "-c", TIMED_READ.format(code)).output)
        for code in (
            "for log in glob.glob('baseline/*.eval'): read_eval_log(log)",
            "load_answers('ours')",
        )
    )
    yield compare("Logs to answers, 4 x 3,600", theirs, ours, "s")
    whole = measure("persona-bias", "report", "ours").seconds
    yield compare("The baseline's read, against our whole `report`", theirs, whole, "s")


def scale() -> Iterator[Row]:
    """Time and memory at ten times the study's size."""
    with replaying(0) as server:
        runs = [run(MODELS[0], server.env, "--epochs", n, "--log-dir", n) for n in (200, 20)]
    reports = [measure("persona-bias", "report", n) for n in (200, 20)]
    for name, (big, small) in {"run": runs, "report": reports}.items():
        yield compare(f"`{name}`, 36,000 answers against 3,600", big.seconds, small.seconds, "s")
        yield compare(f"`{name}`, peak memory likewise", big.megabytes, small.megabytes, "MB")


def startup() -> Iterator[Row]:
    """Commands on next to no input: the median of five runs."""

    def seconds(*command: object) -> float:
        return median(measure(str(command[0]), *command[1:]).seconds for _ in range(5))

    helps = seconds("inspect", "--help"), seconds("persona-bias", "--help")
    yield compare("`inspect --help` against ours", *helps, "s")
    small = seconds("persona-bias", "report", ROOT / "tests/stored/v1.eval")
    yield "`report` on a log of 8 answers", "", f"{small:.1f} s", ""


def ollama() -> Iterator[Row]:
    """The same seeded requests to a real 1.7B model, whole and stopped."""
    if not shutil.which("ollama"):
        yield "Real Ollama: skipped, as `ollama` is not on the PATH", "", "", ""
        return
    study = ("--jobs", "quick", "--limit", 2 * PARALLEL, "--epochs", 1, "--seed", 2)
    with serving("1.7b") as env:
        whole, stopped = (
            run("ollama/smollm2:1.7b", env, *study, "--max-tokens", 1000, *stop).seconds
            for stop in ([], ["--stop-early"])
        )
    yield compare("Real Ollama, 1.7B, whole against `stop_early`", whole, stopped, "s")


PARTS: dict[str, Callable[[], Iterator[Row]]] = {
    part.__name__: part for part in (tokens, labels, study, scale, startup, ollama)
}


def main() -> None:
    """Print the table in Markdown. The commands that it runs go to standard error."""
    parser = argparse.ArgumentParser(description="Measure cost against the plain Inspect task.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {sys.version.split()[0]}\n")
    print("| What | First | Second | Ratio |\n|---|---|---|---|")
    for name in names:
        with TemporaryDirectory() as folder, chdir(folder):
            for row in PARTS[name]():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
