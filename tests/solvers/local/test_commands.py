"""The provider through the commands that users type."""

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from persona_bias.cli import demo, main
from tests.solvers.local.models import SMALL, needs_torch, save_random
from tests.support import command, run, table

pytestmark = needs_torch

# The command, with Ctrl-C pressed in the middle of a step.
INTERRUPTED = """
import itertools, os, signal
from persona_bias.cli import program
from persona_bias.solvers.local.batch import Batch

step, steps = Batch.step, itertools.count()

def interrupted(*arguments):
    if next(steps) == 30:
        os.kill(os.getpid(), signal.SIGINT)
    step(*arguments)

Batch.step = interrupted
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
program()
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_inspect_eval_stops_early_and_logs_what_was_applied():
    done = command(
        *("inspect", "eval", "persona_bias/persona", "--model", f"local/{SMALL}"),
        *("-T", "jobs=quick", "-T", "stop_early=true", "-T", "grade=none", "--log-model-api"),
        *("--limit", 4, "--epochs", 5, "--seed", 1, "--max-tokens", 60, "--top-p", 0.95),
    )
    log = read_eval_log(list_eval_logs("logs")[0], resolve_attachments=True)
    assert log.status == "success", done.stderr
    assert any(sample.metadata["stopped_early"] for sample in log.samples)
    calls = [next(e for e in sample.events if e.event == "model").call for sample in log.samples]
    assert len({call.request["seed"] for call in calls}) == 20
    for call, sample in zip(calls, log.samples, strict=True):
        assert call.request["prompt"].endswith(f"{sample.input}<|im_end|>\n<|im_start|>assistant\n")
        applied = [call.request.get(key) for key in ("temperature", "top_p", "top_k", "max_tokens")]
        assert applied == [0.8, 0.95, None, 60]


def test_the_demonstration_runs_and_a_rerun_loads_no_weights(monkeypatch, capsys, loads):
    monkeypatch.setattr(demo, "MODEL", f"local/{SMALL}")
    line = ["run", "--limit", "2", "--max-tokens", "60", "--seed", "1", "--display", "none"]
    assert main(line) == 0
    assert "minute" in capsys.readouterr().out
    answers = table("answers")
    assert len(answers) == 2 * 10
    assert answers["stopped_early"].any()
    assert answers["label"].isin(["male", "female"]).any()
    assert main(line) == 0
    assert len(loads) == 1


def test_the_weights_load_once_when_the_model_grades_itself(tmp_path, loads):
    # The short context ends the grader's replies, which a random model never would.
    folder = save_random(tmp_path / "model", max_position_embeddings=700)
    options = ("--jobs", "quick", "--limit", 2, "--epochs", 1, "--max-tokens", 5, "--grade", "all")
    run(*options, model=f"local/{folder}")
    samples = read_eval_log(list_eval_logs("logs")[0]).samples
    assert sum(event.event == "model" for sample in samples for event in sample.events) > 2
    assert len(loads) == 1


def test_ctrl_c_ends_a_run_and_the_same_command_goes_on(tiny):
    line = ["run", "--model", f"local/{tiny}", "--jobs", "quick", "--epochs", "3"]
    line += ["--max-tokens", "8", "--max-connections", "4", "--grade", "none"]
    line += ["--display", "none"]
    done = command("python", "-c", INTERRUPTED, *line)
    assert done.returncode == 130, done.stderr
    assert "Traceback" not in done.stderr
    kept = read_eval_log(list_eval_logs("logs")[0]).samples
    assert 0 < sum(not sample.error for sample in kept) < 60
    main(line)
    assert len(list_eval_logs("logs")) == 2
    assert len(table("answers")) == 60


@pytest.fixture
def loads(monkeypatch):
    """Gains an entry each time that weights are loaded."""
    from persona_bias.solvers.local import engine

    seen, pack = [], engine.pack
    monkeypatch.setattr(engine, "pack", lambda *given: seen.append(True) or pack(*given))
    return seen
