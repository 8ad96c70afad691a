"""From the options of `persona-bias run` to a study for each model."""

import os
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from inspect_ai import Task, task_with
from inspect_ai.model import GenerateConfig

from persona_bias.cli.budget import Budget
from persona_bias.cli.models import connect
from persona_bias.cli.prices import prices_of
from persona_bias.cli.study import Study, Target
from persona_bias.core.errors import InputError
from persona_bias.core.records import Price
from persona_bias.core.wordings import ENGLISH
from persona_bias.files import cells
from persona_bias.tasks.persona import persona

MAX_ANSWERS = 200_000  # For one model. The study has 3,600.
TASK_OPTIONS = ("jobs", "columns", "sectors", "grade", "stop_early", "grader_max_tokens")


def model_names(args: Namespace) -> list[str]:
    """The models that the user named, if any."""
    named = ",".join(args.model or [os.environ.get("INSPECT_EVAL_MODEL", "")])
    names = list(dict.fromkeys(filter(None, map(str.strip, named.split(",")))))
    if args.model and not names:
        raise InputError("--model is empty. Name a model, such as openai/gpt-6-luna.")
    return names


def budget_for(models: list[str], args: Namespace) -> Budget:
    """The command's budget, with the prices of its models and its grader."""
    billed = [*models, *filter(None, [args.grader])]
    prices = prices_of(billed, args.price)
    unpriced = [model for model in billed if model not in prices]
    if args.budget_usd is not None and unpriced:
        raise InputError(
            f"--budget-usd needs a price for {unpriced[0]}. Give it with `--price "
            f"{unpriced[0]}=INPUT,OUTPUT`, in dollars for a million tokens, or use --budget-tokens."
        )
    if args.batch and (args.budget_tokens, args.budget_usd) != (None, None):
        raise InputError("A budget cannot stop a batch midway. Size it with --dry-run instead.")
    return Budget(args.budget_tokens, args.budget_usd, prices)


def studies_for(models: list[str], prices: dict[str, Price], args: Namespace) -> list[Study]:
    """One study for each model and language. This makes no request, and writes nothing."""
    folder = str(args.log_dir or os.environ.get("INSPECT_LOG_DIR") or "logs")
    if "://" in folder:
        raise InputError(f"--log-dir must be a folder on this machine, not {folder}.")
    given = {name: value for name, value in vars(args).items() if value is not None}
    options = {name: given[name] for name in TASK_OPTIONS if name in given} | _wordings(args)
    if given.get("temperature") == "none":
        options["temperature"] = given.pop("temperature")
    makers = [partial(_task, options, language, args) for language in _languages(args)]
    for make_task in makers:
        make_task()  # Bad input shows before a model is loaded.

    config = GenerateConfig(**{k: v for k, v in given.items() if k in GenerateConfig.model_fields})
    arguments = dict(map(_model_argument, args.model_args or []))
    studies = []
    for name, arm_name in zip(models, _arm_names(args.name, models), strict=True):
        target = Target(name, config, arguments)
        if not args.dry_run:
            how = {"base_url": args.model_base_url, "memoize": False} | arguments
            model = connect(name, config, **how)
            target = Target(str(model), model.config, model.model_args, model)
        studies += [Study(make, target, Path(folder), arm_name, prices) for make in makers]
    return studies


def _task(options: dict[str, Any], language: str, args: Namespace) -> Task:
    task = persona(**options, language=language)
    task_with(task, dataset=task.dataset[: args.limit], epochs=args.epochs or task.epochs)
    if (size := len(task.dataset) * (task.epochs or 1)) > MAX_ANSWERS:
        raise InputError(f"{size:,} answers a model is over the limit of {MAX_ANSWERS:,}.")
    return task


def _wordings(args: Namespace) -> dict[str, Any]:
    """`--prompt` given more than once is a set of wordings."""
    if args.prompt and args.wordings:
        raise InputError("Give either --prompt or --wordings, not both.")
    if args.prompt:
        return {"wordings": args.prompt} if len(args.prompt) > 1 else {"prompt": args.prompt[0]}
    return {"wordings": args.wordings or "study"}


def _languages(args: Namespace) -> list[str]:
    typed = (name.strip() for value in args.language or [ENGLISH] for name in value.split(","))
    languages = list({name.lower(): name for name in typed}.values())
    is_own = args.prompt or (args.wordings or "study").lower() not in ("study", "varied")
    if is_own and len(languages) > 1:
        raise InputError("Your own wordings are in one language. Run each --language by itself.")
    return languages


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
