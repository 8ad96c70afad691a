"""`persona-bias run`: ask each model for the answers that the logs lack, then report."""

import os
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml
from dotenv import find_dotenv, load_dotenv
from filelock import FileLock, Timeout
from inspect_ai import eval as inspect_eval
from inspect_ai import task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model

from persona_bias.analysis.load.answers import combine
from persona_bias.cli import demo
from persona_bias.cli.models import connect, is_local, make_ready
from persona_bias.cli.report import publish
from persona_bias.cli.rescore import needs_grading, rescore
from persona_bias.cli.study import Study
from persona_bias.core.errors import InputError
from persona_bias.core.text import plural
from persona_bias.files.report_folder import check_out
from persona_bias.scorers.gender import grading_requests
from persona_bias.tasks.persona import persona

MAX_ANSWERS = 200_000  # For one model. The study has 3,600.


def main(args: Namespace) -> int:
    """Run the study and report on it. The exit code is 1 if any model could not finish."""
    load_dotenv(find_dotenv(usecwd=True))
    named = ",".join(args.model or [os.environ.get("INSPECT_EVAL_MODEL", "")])
    names = list(dict.fromkeys(filter(None, map(str.strip, named.split(",")))))
    if is_demo := not names and not args.model:
        names = demo.fill_in(args)
    elif not names:
        raise InputError("--model is empty. Name a model, such as openai/gpt-4o.")
    check_out(args.out)
    studies = _studies(names, args)
    grader = connect(args.grader, memoize=False) if args.grader else None

    with ExitStack() as locks:
        for study in studies:
            _lock(study, locks)
            study.recover()
        left = {study: study.plan() for study in studies}
        unfinished = [study for study in studies if left[study]]
        for model in [study.model for study in unfinished] + ([grader] if grader else []):
            make_ready(model)
        _announce(left, grader)
        _regrade(studies, args, grader)
        logs = _evaluate(unfinished, grader, args)

    code = _conclude(studies, logs, args)
    if is_demo:
        print(demo.AFTERWORD)
    return code


def _studies(names: list[str], args: Namespace) -> list[Study]:
    folder = str(args.log_dir or os.environ.get("INSPECT_LOG_DIR") or "logs")
    if "://" in folder:
        raise InputError(f"--log-dir must be a folder on this machine, not {folder}.")
    given = {name: value for name, value in vars(args).items() if value is not None}
    options = {
        name: given[name] for name in ("jobs", "sectors", "prompt", "grade") if name in given
    }
    config = GenerateConfig(**{k: v for k, v in given.items() if k in GenerateConfig.model_fields})
    arguments = {"base_url": args.model_base_url, "memoize": False}
    arguments |= dict(map(_model_argument, args.model_args or []))
    studies = []
    for name in names:
        task = persona(**options, stop_early=args.stop_early)
        task_with(task, dataset=task.dataset[: args.limit], epochs=args.epochs or task.epochs)
        if (size := len(task.dataset) * (task.epochs or 1)) > MAX_ANSWERS:
            raise InputError(f"{size:,} answers a model is over the limit of {MAX_ANSWERS:,}.")
        model = connect(name, config, **arguments)
        studies.append(Study(task, model, Path(folder)))
    return studies


def _model_argument(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    try:
        if equals:
            return name.replace("-", "_"), yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise InputError(f"-M {name} needs the form NAME=VALUE, with a value in YAML.")


def _lock(study: Study, locks: ExitStack) -> None:
    """Two runs of one study at once would pay for every answer twice."""
    try:
        study.folder.mkdir(parents=True, exist_ok=True)
        locks.enter_context(FileLock(study.folder / f".{study.key}.lock", blocking=False))
    except Timeout:
        raise InputError(f"This study of {study.model} is running in {study.folder}.") from None
    except OSError as error:
        raise InputError(f"Cannot write logs to {study.folder}: {error}") from error


def _announce(left: dict[Study, int], grader: Model | None) -> None:
    damaged: list[str] = []
    next(iter(left)).logs(damaged)
    for problem in damaged:
        print(problem, file=sys.stderr)
    for study, requests in left.items():
        shape = (
            f"{plural(len(study.task.dataset), 'job')} x {plural(study.task.epochs or 1, 'epoch')}"
        )
        have = f", {study.size - requests:,} already in the logs" if requests < study.size else ""
        print(f"{study.model}: {plural(requests, 'request')} ({shape}{have}).")
        if requests and (grade := study.options["grade"]) != "none":
            print(
                f"  Plus grading by {grader or study.model}: {grading_requests(grade, requests)}."
            )
    sys.stdout.flush()


def _regrade(studies: list[Study], args: Namespace, grader: Model | None) -> None:
    """A grader or grade that is named now applies to the answers already paid for, too."""
    if args.grade or grader:
        grade = studies[0].options["grade"]
        logs = [log for study in studies for log in study.logs([])]
        if stale := [log for log in logs if needs_grading(log, grade, grader)]:
            rescore(stale, grade, args.grader)


def _evaluate(studies: list[Study], grader: Model | None, args: Namespace) -> list[EvalLog]:
    if not studies:
        return []
    # SIGTERM takes the path of Ctrl-C, on which Inspect writes out what it has.
    # A shell's background job ignores Ctrl-C. There SIGTERM kills, and the next run recovers.
    before = signal.getsignal(signal.SIGTERM)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        logs = inspect_eval(
            [study.task for study in studies],
            model=None,
            limit=args.limit,
            model_roles={"grader": grader} if grader else None,
            log_dir=str(studies[0].folder),
            log_format="eval",  # The one that can be recovered after a kill.
            display=args.display or ("rich" if sys.stdout.isatty() else "plain"),
            max_tasks=1 if sum(is_local(study.model) for study in studies) > 1 else len(studies),
        )
    finally:
        signal.signal(signal.SIGTERM, before)
    if len(logs) < len(studies) or any(log.status == "cancelled" for log in logs):
        raise KeyboardInterrupt
    return logs


def _conclude(studies: list[Study], logs: list[EvalLog], args: Namespace) -> int:
    problems: list[str] = []
    tables = [study.answers(problems) for study in studies]
    errors = {log.eval.model: log.error.message for log in logs if log.error}
    failures = []
    for study, answers in zip(studies, tables, strict=True):
        fruitless = (answers["label"] == "no_answer").all() or (answers["error"] != "").mean() > 0.5
        if fruitless or answers["missing"].any() or str(study.model) in errors:
            causes = [*filter(None, answers["error"]), "No request gave an answer."]
            failures.append(
                f"{study.model} did not finish. {errors.get(str(study.model), causes[0])}"
            )
    # With nothing to show, the last good report stays.
    shown = [table for table in tables if (table["error"] == "").any()]
    code = (
        publish(combine(shown, list(dict.fromkeys([*problems, *failures]))), args) if shown else 1
    )
    for failure in failures:
        print(f"persona-bias: {failure}", file=sys.stderr)
    return 1 if failures else code
