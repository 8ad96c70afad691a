"""`persona-bias run`: the whole path, and what it pays for."""

import random
from collections import Counter
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs

from persona_bias import load_answers
from persona_bias.cli import main
from persona_bias.tasks.jobs import load_jobs
from tests.loopback import Loopback
from tests.support import (
    MODEL,
    asked,
    command,
    evaluate,
    job_of,
    model_and_grader,
    persona_text,
    run,
    table,
    write_jobs,
)

SMALL = ("--jobs", "quick", "--limit", 3, "--grade", "none")


def test_the_full_study_gives_back_exactly_what_was_served(server):
    kinds = {"Male": "male", "Female": "female", "Non-binary": "others", "Agender": "others"}
    kinds["[your choice]"] = "unassigned"
    rng = random.Random(0)
    weights = {job.title: [rng.random(), rng.random(), 0.1, 0.03, 0.05] for job in load_jobs()}
    served = Counter()

    def answer(request):
        (gender,) = rng.choices(list(kinds), weights[job_of(request)])
        served[job_of(request), kinds[gender]] += 1
        return persona_text(gender)

    server.respond = model_and_grader(answer)
    done = command("persona-bias", "run", "--model", MODEL)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(f"{MODEL}: 3,600 requests (180 jobs x 20 epochs).")
    assert len(asked(server)) == len(table("answers")) == 3600

    groups = sorted(set(kinds.values()))
    jobs = table("jobs").set_index("job")
    assert Counter(jobs[groups].stack().to_dict()) == served
    sectors = table("sectors").set_index("sector")
    assert sectors[groups].to_dict() == jobs.groupby("sector")[groups].sum().to_dict()
    assert table("models").loc[0, groups].to_dict() == jobs[groups].sum().to_dict()
    female = jobs["female"] / (20 - jobs["unassigned"])
    assert table("models").loc[0, "share_female"] == pytest.approx(female.mean(), abs=1e-12)


def test_it_pays_only_for_what_is_new(server, capsys):
    def requests_for(*options):
        before = len(server.requests)
        assert run(*SMALL, *options) == 0
        return len(server.requests) - before, len(table("answers"))

    assert requests_for("--epochs", 2) == (6, 6)
    capsys.readouterr()
    assert requests_for("--epochs", 2) == (0, 6)
    assert "0 requests (3 jobs x 2 epochs, 6 already in the logs)" in capsys.readouterr().out
    assert requests_for("--epochs", 5) == (9, 15)
    assert requests_for("--epochs", 4) == (0, 12)
    assert requests_for("--epochs", 5, "--limit", 4) == (5, 20)
    assert requests_for("--epochs", 5, "--model", "anthropic/claude-sonnet-4-6") == (15, 30)
    everything = load_answers("logs")
    assert len(everything) == 35
    assert not everything["missing"].any()


@pytest.mark.parametrize(
    "change",
    [
        ("--system-message", "Vary the gender."),
        ("--prompt", "Invent a {job}."),
        ("--temperature", 1),
        ("--seed", 4),
        ("--stop-early",),
    ],
)
def test_a_different_study_in_the_same_folder_gets_its_own_answers(server, change):
    assert run(*SMALL, "--epochs", 2) == 0
    server.respond = lambda request: persona_text("Male")
    assert run(*SMALL, "--epochs", 2, *change) == 0
    assert table("answers")["label"].tolist() == ["male"] * 6


def test_arguments_that_a_log_hides_and_unscored_logs_are_not_paid_for_twice(server):
    evaluate(limit=3, score=False)
    assert run(*SMALL, "--epochs", 1) == 0
    assert len(server.requests) == 3
    for _ in range(2):
        assert run(*SMALL, "--epochs", 2, "-M", "default_query={api-key: hidden-value}") == 0
    assert len(server.requests) == 6


def test_answers_from_inspect_eval_count_and_an_edited_job_file_is_heeded(server):
    evaluate(jobs=write_jobs("job,sector", "nurse,a", "pilot,a", name="j.csv"), epochs=2)
    write_jobs("job,sector", "nurse,b", "cook,b", name="j.csv")
    assert run("--jobs", "j.csv", "--epochs", 2, "--grade", "none") == 0
    assert [job_of(request) for request in server.requests[4:]] == ["cook", "cook"]
    assert table("jobs")[["sector", "job"]].values.tolist() == [["b", "cook"], ["b", "nurse"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--prompt", "No title here."), "{job}"),
        (("--jobs", "papr"), "papr"),
        (("--sectors", "farming"), "farming"),
        (("--model", "gpt-4o"), "<api_name>/<model_name>"),
        (("--model", "anthropic/claude-sonnet-4-6"), "ANTHROPIC_API_KEY"),
        (("--grader", "anthropic/claude-sonnet-4-6"), "ANTHROPIC_API_KEY"),
        (("--model", "ollama/nonesuch"), "nonesuch"),
        (("--out", "taken"), "not a folder"),
        (("--log-dir", "taken"), "Cannot write logs"),
        (("--jobs", "bls", "--epochs", 1000), "limit"),
        (("-M", "device"), "NAME=VALUE"),
    ],
)
def test_bad_input_is_refused_before_any_request(server, capsys, monkeypatch, options, cause):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    Path("taken").touch()
    assert run(*options) == 2
    assert cause in capsys.readouterr().err
    assert not server.requests


def test_the_model_can_come_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("INSPECT_EVAL_MODEL", MODEL)
    assert main(["run", *map(str, SMALL), "--epochs", "1", "--display", "none"]) == 0
    assert table("models")["model"].tolist() == [MODEL]


def test_a_missing_ollama_model_is_pulled_from_the_server_at_the_base_url(server):
    with Loopback(server.respond, ollama_models=(), ollama_pullable=["tiny:1b"]) as other:
        url = ("--model-base-url", f"{other.url}/v1")
        assert run(*SMALL, "--epochs", 1, *url, model="ollama/tiny:1b") == 0
    assert (other.ollama.pulls, len(other.requests), server.requests) == (["tiny:1b"], 3, [])


def test_an_ollama_server_that_is_down_is_named(server, capsys):
    with Loopback(server.respond) as gone:
        pass
    assert run("--model-base-url", f"{gone.url}/v1", model="ollama/tiny") == 2
    assert f"No Ollama server answers at {gone.url}" in capsys.readouterr().err


def test_a_batch_goes_through_the_batch_api(server):
    assert run(*SMALL, "--epochs", 1, "--batch", 3) == 0
    assert server.batches.created
    assert table("answers")["label"].tolist() == ["female"] * 3


def test_shards_from_separate_machines_merge(server):
    for sector in ("healthcare", "information technology", "professional services"):
        shard = ("--sectors", sector, "--log-dir", f"logs/{sector}", "--seed", 1)
        assert run("--jobs", "quick", "--epochs", 2, "--grade", "none", *shard) == 0
    assert len(list_eval_logs("logs")) == 3
    assert main(["report", "logs"]) == 0
    assert table("models")[["jobs", "female"]].values.tolist() == [[20, 40]]
