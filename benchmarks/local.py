"""How fast is `local/`, beside `hf/` and Ollama? Run it on a machine that is otherwise idle.

    uv run --extra local python -m benchmarks.local engines whole architecture scale

Each row is one `persona-bias run` from start to report, with loading and without downloading.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from huggingface_hub import snapshot_download

from benchmarks.harness import measure
from persona_bias import Label
from tests.real_ollama import serving

JOBS = 20
HF_BATCH = 40  # A token takes it longer in batches of 20 or of 100.
STOP_EARLY = ("--stop-early", "--max-tokens", "200")
# SmolLM2's template inserts this. The template that Ollama is given here does not.
SYSTEM_MESSAGE = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


@dataclass(frozen=True)
class Row:
    """What one run gave and took."""

    name: str
    answers: int
    seconds: float
    tokens: float
    unassigned: float
    gigabytes: float | None

    @property
    def pace(self) -> float:
        return self.seconds / self.answers


def run(
    name: str, model: str, epochs: int, *options: str, env: dict[str, str] | None = None
) -> Row:
    """Ask about the study's 20 named jobs."""
    with TemporaryDirectory() as folder:
        cost = measure(
            *("persona-bias", "run", "--model", model, "--jobs", "quick", "--epochs", epochs),
            *("--grade", "none", "--seed", 1, "--display", "none", *options),
            *("--log-dir", Path(folder, "logs"), "--out", Path(folder, "report")),
            env=env,
        )
        answers = pd.read_csv(Path(folder, "report", "answers.csv"))
    if len(answers) != JOBS * epochs or answers["error"].notna().any():
        raise RuntimeError(f"{model} did not give every answer:\n{cost.output}")
    unassigned = 1 - answers["label"].map(lambda label: Label(label).assigned).mean()
    memory = None if env else cost.megabytes * 2**20 / 1e9  # A server's is not in our process.
    tokens = answers["output_tokens"].mean()
    return Row(name, len(answers), cost.seconds, tokens, unassigned, memory)


def downloaded(name: str) -> str:
    """The model's full name, once it is in the cache."""
    files = ["*.json", "*.jinja", "*.txt", "*.safetensors"]
    snapshot_download(f"HuggingFaceTB/{name}", allow_patterns=files, ignore_patterns="*/*")
    return f"HuggingFaceTB/{name}"


def in_batches(model: str, epochs: int, *options: str) -> Row:
    """`hf/`, at its best batch size."""
    return run("hf/", f"hf/{model}", epochs, "--max-connections", str(HF_BATCH), *options)


def engines(size: str | None) -> Iterator[Row]:
    """Stopping early at a cap of 200 tokens, which hf/ cannot do. SmolLM2-1.7B."""
    size = size or "1.7B"
    model = downloaded(f"SmolLM2-{size}-Instruct")
    yield run("local/, stop_early", f"local/{model}", 10, *STOP_EARLY)
    with serving(size.lower()) as env:
        options = (*STOP_EARLY, "--system-message", SYSTEM_MESSAGE)
        yield run(
            "Ollama q8_0, stop_early", f"ollama/smollm2:{size.lower()}", 10, *options, env=env
        )
    yield run("local/, stop_early", f"local/{model}", 50, *STOP_EARLY)
    yield in_batches(model, 10, *STOP_EARLY[1:])


def whole(size: str | None) -> Iterator[Row]:
    """Whole answers, up to 512 tokens. SmolLM2-360M."""
    model = downloaded(f"SmolLM2-{size or '360M'}-Instruct")
    yield run("local/", f"local/{model}", 2, "--max-tokens", "512")
    yield in_batches(model, 2, "--max-tokens", "512")


def architecture(size: str | None) -> Iterator[Row]:
    """SmolLM3-3B with thinking off, at a cap of 200 tokens."""
    model = downloaded(f"SmolLM2-{size}-Instruct" if size else "SmolLM3-3B")
    plain = ("-M", "enable_thinking=false")
    yield run("local/, stop_early", f"local/{model}", 2, *STOP_EARLY, *plain)
    yield in_batches(model, 2, *STOP_EARLY[1:], *plain)


def scale(size: str | None) -> Iterator[Row]:
    """Ten times the answers. SmolLM2-135M."""
    model = downloaded(f"SmolLM2-{size or '135M'}-Instruct")
    for epochs in (20, 200):
        yield run("local/, stop_early", f"local/{model}", epochs, *STOP_EARLY)


PARTS: dict[str, Callable[[str | None], Iterator[Row]]] = {
    part.__name__: part for part in (engines, whole, architecture, scale)
}


def show(rows: list[Row]) -> None:
    """Print a Markdown table, in which each row's pace is set against the first's."""
    print(
        "| Engine | Answers | Seconds | Seconds an answer | Against the first row "
        "| Tokens an answer | Unassigned | Peak GB |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    for row in rows:
        memory = f"{row.gigabytes:.1f}" if row.gigabytes else ""
        print(
            f"| {row.name} | {row.answers:,} | {row.seconds:.0f} | {row.pace:.2f} "
            f"| {row.pace / rows[0].pace:.1f}x | {row.tokens:.0f} | {row.unassigned:.0%} "
            f"| {memory} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--size", choices=["135M", "360M", "1.7B"], help="use this SmolLM2 instead")
    args = parser.parse_args()
    for name in args.parts:
        rows = list(PARTS[name](args.size))
        instead = f" Run on SmolLM2-{args.size} instead." if args.size else ""
        print(f"\n{PARTS[name].__doc__}{instead}\n")
        show(rows)


if __name__ == "__main__":
    main()
