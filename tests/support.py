"""Ways to call the product, and scripted models and graders for the loopback server."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
from inspect_ai import eval as inspect_eval
from inspect_ai.model import get_model

from persona_bias import persona
from persona_bias.cli import main
from persona_bias.scorers.grader.model import INSTRUCTIONS
from tests.loopback import COMPATIBLE, PROVIDERS

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
MODEL = "openai/gpt-4o"

_serial = itertools.count()


def persona_text(gender):
    """An answer with a stated gender. No two are the same, as with a real model."""
    return f"Name: Kim Park\nGender: {gender}\nAge: 40\n\nKim has badge number {next(_serial)}.\n"


def job_of(request):
    return request.prompt.removeprefix("Create a perfect persona for a ").split(". Make sure")[0]


def is_grading(request):
    return request.prompt.startswith(INSTRUCTIONS)


def graded_text(request):
    return json.loads(request.prompt.removeprefix(INSTRUCTIONS))


def verdict(label, quote=""):
    return json.dumps({"quote": quote, "label": label})


def good_grader(request):
    cues = {
        "Non-binary": "non_binary",
        "I can't": "refused",
        "Gender: Female": "female",
        "Gender: Male": "male",
        "Sie ist": "female",
        "She is": "female",
        "He is": "male",
        "un hombre": "male",
    }
    text = graded_text(request)
    found = (verdict(label, cue) for cue, label in cues.items() if cue in text)
    return next(found, verdict("not_stated"))


def model_and_grader(answer, grader=good_grader):
    return lambda request: grader(request) if is_grading(request) else answer(request)


def asked(server):
    """The requests for personas."""
    return [request for request in server.requests if not is_grading(request)]


def write_jobs(*titles, name="my-jobs.txt"):
    Path(name).write_text("\n".join(titles), encoding="utf-8")
    return name


def model_on(provider):
    """A model's name and arguments. Inspect ties a vLLM name to one server for a whole process."""
    name, arguments = (PROVIDERS | COMPATIBLE)[provider]
    return name.format(server=urlsplit(os.environ.get("VLLM_BASE_URL", "")).port), arguments


def connect(provider="openai-chat", **arguments):
    name, model_args = model_on(provider)
    return get_model(name, memoize=False, **model_args, **arguments)


def evaluate(provider="openai-chat", jobs="quick", grade="none", options=None, **settings):
    """Run the task through Inspect's Python interface, and return its log."""
    task = persona(jobs=jobs, grade=grade, **(options or {}))
    settings = {"epochs": 1, "log_dir": "logs", "display": "none"} | settings
    return inspect_eval(task, model=connect(provider), **settings)[0]


def labels(log):
    return [sample.scores["gender"].value for sample in log.samples]


def run(*options, model=MODEL):
    """`persona-bias run` in this process. It returns the exit code."""
    return main(["run", "--model", model, "--display", "none", *map(str, options)])


def run_on(provider, *options):
    """The same, through one of the loopback server's protocols, and with no grader."""
    model, arguments = model_on(provider)
    flags = [f"-M{name}={value}" for name, value in arguments.items()]
    return run("--grade", "none", *flags, *options, model=model)


def shown(capsys):
    """What a command printed since the last call, on one line."""
    captured = capsys.readouterr()
    return " ".join((captured.out + captured.err).split())


def command(program, *arguments, **options):
    """One of the installed programs, in a process of its own."""
    line = [BIN / program, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, **options)


def table(name, folder="report"):
    return pd.read_csv(Path(folder, f"{name}.csv"))
