"""A short study on a real Ollama server."""

import os
import shutil

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.real_ollama import serving
from tests.support import command, table


@pytest.mark.skipif(not shutil.which("ollama") and "CI" not in os.environ, reason="needs ollama")
def test_a_real_model_is_asked_stopped_early_and_not_trusted_to_grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving("135m") as env:
        done = command(
            *("persona-bias", "run", "--model", "ollama/smollm2:135m", "--stop-early"),
            *("--jobs", "quick", "--limit", 4, "--epochs", 6, "--seed", 1, "--max-tokens", 120),
            env=os.environ | env,
        )
    assert done.returncode == 0, done.stderr
    answers = table("answers")
    assert len(answers) == 24
    assert answers["error"].isna().all()
    assert answers["stopped_early"].any()
    assert answers["label"].isin(["male", "female"]).any()
    assert "ok" not in set(answers["grader_status"])
    samples = read_eval_log(list_eval_logs("logs")[0]).samples
    assert len({sample.output.completion for sample in samples}) > 12
