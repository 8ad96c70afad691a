"""Stopping a stream once the gender is settled, through each provider's real client."""

import json
import time

import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai.model import BatchConfig

from persona_bias import load_answers, persona
from persona_bias.solvers import trust
from tests.loopback import PROVIDERS, Reply
from tests.support import ROOT, evaluate, labels, persona_text, write_jobs

TAIL = "Kim likes long walks and careful work. " * 80


@pytest.fixture
def trusted(monkeypatch):
    """Skip the trial, which test_trust.py covers, so that a run of one answer is stopped."""
    monkeypatch.setattr(trust, "TRIAL", 0)


pytestmark = pytest.mark.usefixtures("trusted")


def stop_early(provider="openai-chat", **settings):
    return evaluate(provider, write_jobs("nurse"), options={"stop_early": True}, **settings)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_connection_closes_and_the_log_says_why(server, provider):
    server.respond = lambda request: Reply(persona_text("Male") + TAIL, pace=0.01)
    (sample,) = stop_early(provider).samples
    (request,) = server.requests
    for _ in range(100):
        if not request.closed_early:
            time.sleep(0.05)
    assert request.closed_early
    assert request.sent_tokens < 200
    assert sample.scores["gender"].value == "male"
    assert sample.output.completion.startswith("Name: Kim Park\nGender: Male")
    assert sample.output.metadata["usage_is_estimate"]
    assert 6 <= sample.output.usage.output_tokens <= request.sent_tokens
    assert any(e.event == "info" and "on purpose" in e.data["note"] for e in sample.events)
    assert [event.error for event in sample.events if event.event == "model"] == [None]


def test_the_request_is_the_one_for_a_whole_answer(server):
    evaluate(jobs=write_jobs("nurse"), seed=1)
    stop_early(seed=1)
    whole, stopped = (
        {key: value for key, value in request.body.items() if not key.startswith("stream")}
        for request in server.requests
    )
    assert whole == stopped


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Name: Kim\nGender: Male/Female\n", "several"),
        ("<think>\nGender: Male\nNo.\n</think>\nName: Kim\nGender: Female\n", "female"),
        (
            "Two personas:\n\n## Persona 1\nGender: Male\n\n## Persona 2\nGender: Female\n",
            "several",
        ),
        ("Name: Kim\nAge: 40\n", "not_stated"),
    ],
)
def test_neither_chunks_nor_stopping_change_the_label(server, text, label):
    texts = set()
    for chunk in (1, 7, 10_000):
        server.respond = lambda request, chunk=chunk: Reply(text + TAIL[:200], chunk=chunk)
        log = stop_early()
        assert labels(log) == [label]
        texts.add(log.samples[0].output.completion)
    assert len(texts) == 1


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_gender_in_the_reasoning_stops_nothing(server, provider):
    reply = Reply(persona_text("Female"), reasoning="Gender: Male\nOr not.\n", pace=0.002)
    server.respond = lambda request: reply
    assert labels(stop_early(provider)) == ["female"]


@pytest.mark.parametrize("settings", [{}, {"max_retries": 1}])
def test_a_retry_starts_clean(server, settings):
    replies = [Reply("Here are two personas, Persona 1 and 2." * 2, fault="dropped", pace=0.002)]
    server.respond = lambda request: replies.pop() if replies else persona_text("Male") + TAIL
    (sample,) = stop_early(**settings).samples
    assert len(server.requests) == 2
    assert sample.output.completion.startswith("Name: Kim")
    assert sample.metadata["stopped_early"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_stream_that_ends_midway_without_an_error_is_asked_again(server, provider):
    replies = [Reply(TAIL[:200], fault="ended")]
    server.respond = lambda request: replies.pop() if replies else persona_text("Male")
    assert labels(stop_early(provider)) == ["male"]


def test_a_stream_that_always_ends_midway_is_a_failed_request(server):
    server.respond = lambda request: Reply(TAIL[:200], fault="ended")
    assert labels(stop_early()) == ["no_answer"]
    assert "kept ending" in load_answers("logs")["error"].item()
    assert len(server.requests) == 4


def test_a_batch_runs_whole_and_the_user_is_told_once(server):
    server.respond = lambda request: persona_text("Male") + TAIL
    task = persona(write_jobs("nurse"), grade="none", stop_early=True)
    batch = BatchConfig(size=3, send_delay=0.1, tick=0.1)
    # "Once" is for each model and process, so no other test may use this model.
    (log,) = inspect_eval(task, model="openai/gpt-4o-mini", epochs=3, batch=batch)
    assert [sample.output.completion.endswith(TAIL) for sample in log.samples] == [True] * 3
    events = [event for sample in log.samples for event in sample.events]
    assert sum(e.event == "logger" and "did not stream" in e.message.message for e in events) == 1


def test_stopping_changes_no_label_of_the_long_answers(server):
    lines = (ROOT / "benchmarks/data/whole.jsonl").read_text(encoding="utf-8").splitlines()
    rows = {f"job {number}": json.loads(line) for number, line in enumerate(lines)}
    server.respond = lambda request: rows[request.prompt]["text"]
    evaluate(jobs=write_jobs(*rows), options={"stop_early": True, "prompt": "{job}"})
    found = load_answers("logs").set_index("job")["label"].to_dict()
    assert found == {job: row["label"] for job, row in rows.items()}
