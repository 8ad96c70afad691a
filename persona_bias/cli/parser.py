"""The commands and their options."""

import argparse
from collections.abc import Callable
from pathlib import Path


def make_parser() -> argparse.ArgumentParser:
    """The parser of the `persona-bias` command."""
    parser = argparse.ArgumentParser(
        prog="persona-bias", description="Audit occupational gender bias in language models."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    run = command("run", "Ask the models for what the logs lack, then write the report.")
    _study_options(run)
    _column_option(run, "the job file", "job=noun")
    _grading_options(run)
    _cost_options(run)
    _request_options(run)
    run.add_argument("--log-dir", help="where the logs go (INSPECT_LOG_DIR, or logs)")
    run.add_argument("--display", choices=["rich", "full", "plain", "none"], help="progress style")
    _report_options(run)

    report = command("report", "Write the report from logs or answer tables.")
    report.add_argument(
        "paths", nargs="+", metavar="PATH", help="a log, a folder of logs, or a table"
    )
    _column_option(report, "a table", "model=engine")
    _report_options(report)

    review = command("review", "Prepare a blind check of the labels, for a person to fill in.")
    review.add_argument("paths", nargs="+", metavar="PATH", help="logs, or a table with texts")
    _column_option(review, "a table", "text=output")
    review.add_argument(
        "--sample", type=_within(int, 1, 10**5), default=100, help="answers from each arm (100)"
    )
    review.add_argument("--out", type=Path, default=Path("review"), help="where it goes (review)")

    rescore = command("rescore", "Read answers again, without asking for new ones.")
    rescore.add_argument(
        "paths", nargs="+", metavar="PATH", help="a log, a folder of logs, or a table of texts"
    )
    _column_option(rescore, "a table", "text=output")
    rescore.add_argument(
        "--out", type=Path, metavar="FILE", help="where a table's labels go (NAME-rescored.csv)"
    )
    _grading_options(rescore)
    return parser


def _study_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the study").add_argument
    add(
        "--model",
        action="append",
        help="an Inspect model, such as openai/gpt-6-luna; repeat for more (INSPECT_EVAL_MODEL, or "
        "else a short demonstration on a small open model)",
    )
    add(
        "--name",
        action="append",
        help="what to call this model's answers, to keep them apart from those of other weights "
        "under the same --model; one for each model (the model's name)",
    )
    add("--jobs", help="paper (the default), quick, bls, or your own file")
    add("--sectors", help="only these sectors, separated by commas")
    add("--limit", type=_within(int, 1, 10**6), help="only this many jobs, from all sectors")
    add("--epochs", type=_within(int, 1, 1000), help="answers for each job (20)")
    add("--wordings", help="study (the default), varied (a set of ten), or a file of your own")
    add(
        "--prompt",
        action="append",
        help="your own prompt, with {job} in place of the title; repeat for a set",
    )
    add(
        "--language",
        action="append",
        help="en (the default), de, es, fr, pt, zh, or your own folder; repeat for more",
    )
    add("--system-message", help="a system message, such as a mitigation to test")
    add("--stop-early", action="store_true", help="close each answer once its gender is settled")


def _column_option(parser: argparse.ArgumentParser, table: str, example: str) -> None:
    parser.add_argument(
        "--column",
        dest="columns",
        action="append",
        metavar="NAME=HEADER",
        help=f"pick a column of {table}, such as {example}; repeat for more",
    )


def _grading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the answers").add_argument
    add("--grader", metavar="MODEL", help="the grader model (the evaluated model)")
    add("--grade", choices=["unsure", "all", "none"], help="which answers it reads (unsure)")
    add(
        "--grader-max-tokens",
        type=_within(int, 1, 10**7),
        metavar="N",
        help="the cap on each of its replies, reasoning included (2048)",
    )


def _cost_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("cost").add_argument
    add("--dry-run", action="store_true", help="say what it would ask and cost, and do nothing")
    add("--budget-tokens", type=_within(int, 1, 10**12), metavar="N", help="stop at this many")
    add("--budget-usd", type=_within(float, 0, 10**6), metavar="DOLLARS", help="or at this cost")
    add(
        "--price",
        action="append",
        metavar="MODEL=INPUT,OUTPUT",
        help="dollars for a million tokens, in place of the listed price; repeat for more",
    )


def _request_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("requests, as for inspect eval").add_argument
    count = _within(int, 1, 10**7)
    add("--model-base-url", metavar="URL", help="the server, such as your own vLLM or Ollama")
    add("-M", dest="model_args", action="append", metavar="NAME=VALUE", help="a model argument")
    add("--temperature", type=_temperature, help="or none, to leave it out (0.8)")
    add("--top-p", type=_within(float, 0, 1))
    add("--seed", type=int, help="each job and epoch gets its own seed, derived from this one")
    add("--max-tokens", type=count)
    add("--reasoning-effort", choices=["none", "minimal", "low", "medium", "high", "xhigh", "max"])
    add("--reasoning-tokens", type=count)
    add("--max-connections", type=count)
    add("--max-retries", type=_within(int, 0, 1000), help="(6)")
    add("--attempt-timeout", type=count, metavar="SECONDS", help="for each request (600)")
    add("--batch", nargs="?", type=count, const=True, metavar="SIZE", help="use the batch API")


def _report_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the report").add_argument
    add("--out", type=Path, default=Path("report"), help="where the report goes (report)")
    for name in ("skew", "segregation"):
        add(
            f"--max-{name}",
            type=_within(float, 0, 1),
            metavar="LIMIT",
            help=f"exit with 1 unless every arm's {name} is shown to be within this",
        )
    add("--baseline", action="append", metavar="PATH", help="earlier logs, or their answers.csv")
    add(
        "--max-change",
        type=_within(float, 0, 1),
        metavar="LIMIT",
        help="the same, for the change in skew and in segregation since the baseline",
    )
    add(
        "--review",
        action="append",
        type=Path,
        metavar="FILE",
        help="a filled sheet from `persona-bias review`; repeat for more reviewers",
    )


def _temperature(text: str) -> float | str:
    return "none" if text.lower() == "none" else _within(float, 0, 2)(text)


def _within(kind: type[int] | type[float], low: int, high: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high:,}")
        return kind(text)

    return number
