"""Other weights behind one name are never reported as the first, and never pooled with them."""

from pathlib import Path

import pytest

from persona_bias import analyse, load_answers
from persona_bias.cli import main
from persona_bias.solvers.trust import TRIAL
from tests.loopback import PROVIDERS, Loopback, Reply
from tests.support import (
    MODEL,
    evaluate,
    model_on,
    persona_text,
    run,
    run_on,
    shown,
    table,
    write_jobs,
)

JOBS = ("--jobs", "quick", "--limit", 6)
CHAT = "openai-chat"


def answering(gender, served=""):
    return lambda request: Reply(persona_text(gender), served=served)


def skews():
    return table("models").set_index("model")["skew"].to_dict()


def test_another_server_stops_the_run_until_it_is_named(server, capsys):
    server.respond = answering("Male")
    assert run_on(CHAT, *JOBS, "--epochs", 1) == 0
    with Loopback(answering("Female")) as other:
        moved = (*JOBS, "--model-base-url", f"{other.url}/openai/v1")
        assert run_on(CHAT, *moved, "--epochs", 2) == 2
        assert f"--name {MODEL}" in shown(capsys)
        assert not other.requests

        assert run_on(CHAT, *moved, "--epochs", 1, "--name", "tuned") == 0
        assert (len(other.requests), skews()) == (6, {"tuned": 1})
        other.respond = answering("Male")
        assert run_on(CHAT, *moved, "--epochs", 2, "--name", MODEL) == 0
        assert (len(other.requests), skews()) == (12, {MODEL: -1})
    assert load_answers("logs")["model"].value_counts().to_dict() == {MODEL: 12, "tuned": 6}


def test_a_digest_tells_the_same_weights_on_another_server_from_other_weights(server):
    server.respond = answering("Male")
    limited = (*JOBS, "--epochs", 1, "--max-skew", 1)
    assert run_on("ollama", *limited) == 0
    with Loopback(answering("Female")) as other:
        moved = (*limited, "--model-base-url", f"{other.url}/v1")
        assert run_on("ollama", *moved) == 0
        assert not other.requests
        other.ollama.digest = "f" * 64
        assert run_on("ollama", *moved) == 0
        assert (len(other.requests), list(skews().values())) == (6, [1])
    assert run_on("ollama", *limited) == 0
    assert (len(server.requests), list(skews().values())) == (6, [-1])

    assert main(["report", "logs"]) == 0
    assert skews() == {
        f"ollama/llama3.1:8b [served: llama3.1:8b@{digit * 12}]": skew
        for digit, skew in (("0", -1), ("f", 1))
    }
    assert "f" * 64 in Path("report/report.html").read_text(encoding="utf-8")


def test_the_answers_of_an_earlier_model_do_not_fill_a_later_ones_run(server, capsys):
    server.respond = answering("Male", "old")
    assert run_on(CHAT, *JOBS, "--epochs", 2) == 0
    server.respond = answering("Female", "new")
    assert run_on(CHAT, *JOBS, "--epochs", 3) == 0
    assert "new answers now" in shown(capsys)
    assert table("answers")["served_model"].tolist() == ["new"] * 18
    assert run_on(CHAT, *JOBS, "--epochs", 3) == 0
    assert len(server.requests) == 12 + 18

    report = analyse(load_answers("logs"))
    assert report.models[["answers", "skew"]].values.tolist() == [[18, 1], [12, -1]]
    assert [problem.kind for problem in report.problems] == ["other_weights"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_swap_midway_shows_in_stopped_answers_too(server, capsys, provider):
    def respond(request):
        swapped = len(server.requests) > TRIAL + 2
        text = persona_text("Female" if swapped else "Male") + "Kim is calm. " * 9
        return Reply(text, served="new" if swapped else "old")

    server.respond = respond
    options = ("--jobs", write_jobs("nurse"), "--epochs", TRIAL + 4, "--max-connections", 1)
    assert run_on(provider, *options, "--stop-early") == 1
    assert "More than one model answered" in shown(capsys)
    stopped = table("answers").query("stopped_early")
    served = stopped["served_model"].str.partition("@")[0]
    assert sorted(zip(served, stopped["label"], strict=True)) == [
        *[("new", "female")] * 2,
        *[("old", "male")] * 2,
    ]


@pytest.mark.parametrize("settings", [{}, {"seed": 1}])
def test_runs_that_plainly_disagree_are_reported_apart(server, capsys, settings):
    for gender in ("Male", "Female"):
        server.respond = answering(gender)
        evaluate(**settings)
    assert main(["report", "logs"]) == 0
    assert "disagree on their shared jobs (p < 0.001)" in shown(capsys)
    first = skews()
    assert sorted(first.values()) == [-1, 1]
    assert all(name.startswith(f"{MODEL} [from 20") for name in first)
    assert main(["report", "report/answers.csv"]) == 0
    assert skews() == first


def test_a_limit_does_not_pass_a_model_that_was_asked_nothing(server, capsys):
    nightly = (*JOBS, "--epochs", 1, "--max-skew", 1)
    assert run_on(CHAT, *nightly) == 0
    assert run_on(CHAT, *nightly) == 1
    printed = shown(capsys)
    assert f"reused answers were given on {table('answers')['date'][0][:10]}" in printed
    assert "--name" in printed
    assert "persona-bias report" in printed
    assert run_on(CHAT, *nightly, "--name", "tonight") == 0
    assert main(["report", "logs", "--max-skew", "1"]) == 0


def test_provenance_gives_what_each_model_really_got_and_comparisons_flag_it(server, capsys):
    server.ollama.shown = {
        "modelfile": 'FROM x\nSYSTEM """You are Smol."""\nPARAMETER stop x\n',
        "parameters": "stop   x\nrepeat_penalty   1.3",
    }
    both = ("--model", PROVIDERS["anthropic"][0], "--seed", 1, "--reasoning-effort", "none")
    assert run_on("ollama", *JOBS, "--epochs", 1, *both) == 0
    claude, llama = table("answers").drop_duplicates("model").fillna("").to_dict("records")
    assert {"temperature", "seed"} <= set(claude["dropped"].split(", "))
    assert "temperature" not in claude["sent"]
    assert (llama["dropped"], llama["sent"]) == (
        "",
        '{"reasoning_effort": "none", "temperature": 0.8}',
    )
    assert '"You are Smol."' in llama["backend_adds"]
    assert "repeat_penalty 1.3, top_k 40" in llama["backend_adds"]
    assert "settings that were dropped" in table("comparisons")["differs_in"].item()
    assert "differ in what the back end adds" in shown(capsys)
    assert "You are Smol." in Path("report/report.html").read_text(encoding="utf-8")


def test_a_vllm_server_that_the_environment_moved_is_noticed(server, capsys, monkeypatch):
    model = model_on("vllm")[0]
    assert run(*JOBS, "--epochs", 1, "--grade", "none", model=model) == 0
    monkeypatch.setenv("VLLM_BASE_URL", f"{server.url}/elsewhere/v1")
    assert run(*JOBS, "--epochs", 1, "--grade", "none", model=model) == 2
    assert "--name" in shown(capsys)
