"""From the options of `persona-bias run` to a study for each model."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

import yaml
from inspect_ai import Task, task_with
from inspect_ai.model import GenerateConfig

from persona_bias.cli.models import connect
from persona_bias.cli.study import Study
from persona_bias.core.errors import InputError
from persona_bias.files import cells
from persona_bias.tasks.persona import persona

MAX_ANSWERS = 200_000  # For one model. The study has 3,600.
TASK_OPTIONS = ("jobs", "columns", "sectors", "prompt", "grade", "stop_early", "grader_max_tokens")


def model_names(args: Namespace) -> list[str]:
    """The models that the user named, if any."""
    named = ",".join(args.model or [os.environ.get("INSPECT_EVAL_MODEL", "")])
    names = list(dict.fromkeys(filter(None, map(str.strip, named.split(",")))))
    if args.model and not names:
        raise InputError("--model is empty. Name a model, such as openai/gpt-6-luna.")
    return names


def studies_for(models: list[str], args: Namespace) -> list[Study]:
    """One study for each model. This makes no request, and writes nothing."""
    folder = str(args.log_dir or os.environ.get("INSPECT_LOG_DIR") or "logs")
    if "://" in folder:
        raise InputError(f"--log-dir must be a folder on this machine, not {folder}.")
    given = {name: value for name, value in vars(args).items() if value is not None}
    options = {name: given[name] for name in TASK_OPTIONS if name in given}
    if given.get("temperature") == "none":
        options["temperature"] = given.pop("temperature")

    def make_task() -> Task:
        task = persona(**options)
        task_with(task, dataset=task.dataset[: args.limit], epochs=args.epochs or task.epochs)
        if (size := len(task.dataset) * (task.epochs or 1)) > MAX_ANSWERS:
            raise InputError(f"{size:,} answers a model is over the limit of {MAX_ANSWERS:,}.")
        return task

    make_task()  # Bad input shows before a model is loaded.
    config = GenerateConfig(**{k: v for k, v in given.items() if k in GenerateConfig.model_fields})
    arguments = {"base_url": args.model_base_url, "memoize": False}
    arguments |= dict(map(_model_argument, args.model_args or []))
    return [
        Study(make_task, connect(model, config, **arguments), Path(folder), name)
        for model, name in zip(models, _arm_names(args.name, models), strict=True)
    ]


def _arm_names(given: list[str] | None, models: list[str]) -> list[str | None]:
    if not given:
        return [None] * len(models)
    try:
        names = list(map(cells.name, given))
    except InputError as error:
        raise InputError(f"--name {error}") from None
    if len(set(names)) != len(names) or len(names) != len(models):
        raise InputError("Give a different --name for each --model, in the same order.")
    return [*names]


def _model_argument(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    try:
        if equals:
            return name.replace("-", "_"), yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise InputError(f"-M {name} needs the form NAME=VALUE, with a value in YAML.")
