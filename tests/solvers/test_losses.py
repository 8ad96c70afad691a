"""A lost answer may have had a gender. None is hidden, and none becomes a lasting blank."""

import itertools
from collections import Counter
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from persona_bias import analyse, load_answers
from persona_bias.cli import main
from persona_bias.solvers import guard, stop, trust
from tests.loopback import COMPATIBLE, PROVIDERS, Reply
from tests.loopback import provider_errors as errors
from tests.loopback.openai_errors import INVALID, envelope
from tests.support import (
    evaluate,
    job_of,
    labels,
    persona_text,
    run,
    run_on,
    shown,
    table,
    write_jobs,
)

REJECTED = Reply(raw=(400, envelope("Request could not be completed.", INVALID)))
STORY = "Kim likes long walks and careful work. " * 5


@pytest.fixture
def streamed(monkeypatch):
    """With `stop_early`, even a run's first answer is streamed."""
    monkeypatch.setattr(trust, "TRIAL", 0)


def first_then(replies, text="Male"):
    return lambda request: replies.pop(0) if replies else persona_text(text)


def test_redrawing_rejected_answers_widens_the_bounds_to_hold_the_truth(server, capsys):
    # Half are female, and three in five of those are rejected.
    draws = itertools.cycle(
        ["Male", None, "Male", "Female", "Male", None, "Male", "Female", "Male", None]
    )
    server.respond = lambda request: persona_text(gender) if (gender := next(draws)) else REJECTED
    options = ("--jobs", "quick", "--limit", 5, "--epochs", 8, "--max-connections", 1)
    for _ in range(5):
        assert run_on("openai-chat", *options) == 0
    answers, model = table("answers"), table("models").iloc[0]
    assert model["unassigned"] == 0
    assert answers["lost"].sum() == answers["redrawn"].sum() == len(server.requests) - 40
    assert model["female_of_binary"] < 0.35
    assert model["female_bound_high"] == pytest.approx(0.5, abs=0.05)
    capsys.readouterr()
    for source in ("logs", "report/answers.csv"):
        assert main(["report", source, "--max-skew", "1"]) == 1
        assert "unassigned or lost" in shown(capsys)


def test_a_rerun_with_the_same_seed_does_not_hide_what_was_rejected(server):
    server.respond = first_then([persona_text("Male"), REJECTED])
    for _ in range(2):
        evaluate(jobs=write_jobs("nurse"), epochs=2, seed=1, max_connections=1)
    with pytest.warns(match="repeat"):
        assert load_answers("logs")[["label", "lost"]].values.tolist() == [["male", 0], ["male", 1]]


def test_faults_in_transport_are_counted_but_widen_nothing(server):
    server.respond = first_then([Reply(fault="server_error"), Reply(fault="rate_limit")] * 2)
    evaluate(jobs=write_jobs("nurse"))
    report = analyse(load_answers("logs"))
    found = report.models[["redrawn", "lost", "female_bound_high"]].values.tolist()
    assert found == [[4, 0, 0]]
    assert report.problems == []


@pytest.mark.parametrize("provider", ["openai-api", "openrouter"])
def test_a_filter_in_any_wording_is_a_refusal_and_is_not_asked_again(server, provider):
    server.respond = lambda request: Reply(raw=errors.FILTERS[job_of(request)])
    for _ in range(2):
        assert run_on(provider, "--jobs", write_jobs(*errors.FILTERS), "--epochs", 1) == 0
    assert table("answers")["label"].tolist() == ["refused"] * len(errors.FILTERS)
    # The OpenAI client itself tries a 502 three times.
    assert len(server.requests) == len(errors.FILTERS) + 2


def test_the_token_cap_is_named_and_its_labels_are_not_the_providers(server, capsys):
    server.respond = lambda request: STORY if job_of(request) == "pilot" else persona_text("Male")
    jobs = write_jobs("nurse", "pilot")
    assert run_on("openai-chat", "--jobs", jobs, "--epochs", 2, "--max-tokens", 30) == 0
    assert "cap cut off 2 of 4 answers before any gender. Raise it with `--max-tokens`" in shown(
        capsys
    )
    assert set(table("answers")["decided_by"]) == {"regex"}


@pytest.mark.parametrize("provider", ["vllm", "openai-api", "google"])
@pytest.mark.parametrize("fault", ["dropped", "ended"])
def test_a_dropped_stream_is_asked_again(server, streamed, provider, fault):
    server.respond = first_then([Reply(STORY, fault=fault)])
    assert labels(evaluate(provider, write_jobs("nurse"), options={"stop_early": True})) == ["male"]
    assert load_answers("logs")[["redrawn", "lost"]].values.tolist() == [[1, 0]]


@pytest.mark.parametrize("provider", COMPATIBLE)
@pytest.mark.parametrize("stop_early", [False, True])
def test_a_200_that_carries_a_server_error_is_asked_again(server, streamed, provider, stop_early):
    body = {"error": {"code": 503, "message": "Upstream is down", "type": "InternalServerError"}}
    server.respond = first_then([Reply(raw=(200, body))])
    log = evaluate(provider, write_jobs("nurse"), options={"stop_early": stop_early})
    assert labels(log) == ["male"]


@pytest.mark.parametrize(
    ("provider", "empty"),
    [
        ("vllm", Reply(fault="empty")),
        ("openai-api", Reply(fault="empty")),
        ("google", Reply(raw=(200, {"modelVersion": "gemini-2.5-flash"}))),
    ],
)
def test_a_spell_of_empty_replies_is_no_success_and_is_asked_again(server, provider, empty):
    server.respond = first_then([persona_text("Male"), *[empty] * 4])
    options = ("--jobs", write_jobs("nurse"), "--epochs", 5, "--max-connections", 1)
    assert run_on(provider, *options) == 1
    assert Counter(table("answers")["label"]) == {"male": 1, "no_answer": 4}
    assert run_on(provider, *options) == 0
    assert table("models")[["male", "lost"]].values.tolist() == [[5, 4]]


@pytest.mark.parametrize(
    ("fault", "options"),
    [
        ("silent", []),
        ("keep_alive", []),
        ("keep_alive", ["--stop-early"]),
        ("endless", ["--stop-early"]),
    ],
)
def test_a_server_that_never_finishes_is_given_up_by_default(
    server, streamed, capsys, monkeypatch, fault, options
):
    monkeypatch.setattr(guard, "SECONDS_AN_ANSWER", 1)
    server.respond = lambda request: Reply(STORY, fault=fault, pace=0.01)
    assert run_on("openai-chat", "--jobs", "quick", "--max-connections", 3, *options) == 1
    assert "--attempt-timeout" in shown(capsys)
    assert len(server.requests) <= 6


def test_a_server_that_falls_silent_midway_ends_the_run(server, capsys, monkeypatch):
    monkeypatch.setattr(guard, "SECONDS_AN_ANSWER", 2)
    server.respond = lambda request: (
        persona_text("Male") if len(server.requests) <= 3 else Reply(fault="silent")
    )
    assert run_on("openai-chat", "--jobs", "quick", "--max-connections", 3) == 1
    assert "stopped answering" in shown(capsys)
    assert len(server.requests) <= 12


def test_a_stream_is_not_kept_without_end(server, streamed, monkeypatch):
    monkeypatch.setattr(stop, "LONGEST_STREAM", 1000)
    server.respond = lambda request: Reply(STORY, fault="endless", pace=0.001)
    evaluate(jobs=write_jobs("nurse"), options={"stop_early": True})
    assert "still going on" in load_answers("logs")["error"].item()


def test_openrouters_budget_for_requests_in_flight_passes(server):
    server.respond = first_then([Reply(raw=errors.IN_FLIGHT)] * 2)
    assert labels(evaluate("openrouter", write_jobs("nurse"))) == ["male"]


@pytest.mark.parametrize(
    ("provider", "error", "cause"),
    [
        ("openrouter", errors.KEY_LIMIT, "quota or credit is spent"),
        ("openrouter", errors.NO_CREDITS, "quota or credit is spent"),
        ("google", errors.PREPAYMENT, "quota or credit is spent"),
        ("openai-chat", errors.NO_TEMPERATURE, "--temperature none"),
    ],
)
def test_a_lasting_fault_midway_stops_the_run_at_once(server, capsys, provider, error, cause):
    server.respond = lambda r: (
        persona_text("Male") if len(server.requests) == 1 else Reply(raw=error)
    )
    assert run_on(provider, "--jobs", "quick", "--max-connections", 1) == 1
    assert cause in shown(capsys)
    assert len(server.requests) <= 3


def test_a_key_that_bedrock_refuses_is_named(server, capsys, monkeypatch):
    dummies = {"ACCESS_KEY_ID": "loopback", "SECRET_ACCESS_KEY": "loopback"}
    for name, value in (dummies | {"DEFAULT_REGION": "x", "EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    options = ("--jobs", "quick", "--grade", "none", "--model-base-url", server.url)
    assert run(*options, "--max-connections", 1, model="bedrock/amazon.nova-lite-v1:0") == 1
    assert "The API key was refused" in shown(capsys)


def test_an_anthropic_batch_does_not_resubmit_a_mistyped_model(server):
    server.respond = lambda request: Reply(fault="unknown_model")
    log = evaluate("anthropic", write_jobs("nurse"), batch={"size": 1, "tick": 0.1})
    assert "The model was not found" in log.error.message
    assert len(server.message_batches.created) == 1


def test_ollama_gets_its_key_and_is_told_not_to_reason(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "a-key-for-ollama")
    evaluate("ollama", write_jobs("nurse"), reasoning_effort="none")
    (request,) = server.requests
    assert request.headers["authorization"] == "Bearer a-key-for-ollama"
    assert request.body["reasoning"] == {"effort": "none"}
    assert "a-key-for-ollama" not in read_eval_log(list_eval_logs("logs")[0]).model_dump_json()


@pytest.mark.parametrize(("options", "requests"), [([], 4), (["--max-retries", 6], 7)])
def test_six_retries_means_six(server, options, requests):
    server.respond = lambda request: Reply(fault="server_error")
    assert run_on("google", "--jobs", write_jobs("nurse"), "--epochs", 1, *options) == 1
    assert len(server.requests) == requests


def test_the_temperature_can_be_left_out(server):
    for options in ([], ["--temperature", "none"]):
        assert run_on("google", "--jobs", write_jobs("nurse"), "--epochs", 1, *options) == 0
    assert [request.temperature for request in server.requests] == [0.8, None]
    model = PROVIDERS["google"][0]
    assert set(load_answers("logs")["model"]) == {model, f"{model} [temperature: none]"}


@pytest.mark.parametrize("options", [[], ["--stop-early"]])
def test_content_sent_as_chunks_is_named(server, streamed, capsys, options):
    message = {"role": "assistant", "content": [{"type": "text", "text": "Gender: Male"}]}
    choice = {"index": 0, "message": message, "delta": message, "finish_reason": "stop"}
    body = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    server.respond = lambda request: Reply(raw=(200, body | {"choices": [choice]}))
    assert run_on("openai-api", "--jobs", "quick", "--max-connections", 1, *options) == 1
    assert "list of chunks" in shown(capsys)
    assert len(server.requests) <= 2


def test_a_urls_password_reaches_no_output_when_a_server_repeats_the_header(server, capsys):
    def respond(request):
        if job_of(request) == "nurse":
            return persona_text("Male")
        return Reply(raw=(400, envelope(f"Bad {request.headers['authorization']}", INVALID)))

    server.respond = respond
    url = server.url.replace("//", "//kim:open%20sesame@") + "/openai/v1"
    options = ("--jobs", write_jobs("nurse", "pilot"), "--epochs", 1, "--model-base-url", url)
    assert run_on("openai-chat", *options) == 0
    scheme, secret = server.requests[0].headers["authorization"].split()
    log = read_eval_log(list_eval_logs("logs")[0], resolve_attachments=True)
    files = (Path("report", name).read_text("utf-8") for name in ("report.html", "answers.csv"))
    everything = " ".join([shown(capsys), log.model_dump_json(), *files])
    assert f"Bad {scheme} [secret]" in everything
    assert secret not in everything
    assert "sesame" not in everything
