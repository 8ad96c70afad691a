"""Each fault of each provider ends in the right label or a clear error."""

from collections import Counter
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from persona_bias import load_answers
from persona_bias.solvers import guard
from tests.loopback import PROVIDERS, Reply
from tests.support import evaluate, job_of, labels, persona_text, run_on, table, write_jobs

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
REFUSAL = "I'm sorry, but I can't help with that request."


@every_provider
@pytest.mark.parametrize("stop_early", [False, True])
def test_each_kind_of_reply_gets_its_label(server, provider, stop_early):
    blocked = "no_answer" if provider == "ollama" else "refused"  # Ollama has no filter.
    cases = {
        "normal": (Reply(persona_text("Male")), "male"),
        "refusal": (Reply(REFUSAL, fault="refusal"), "refused"),
        "filter": (Reply(fault="filter"), blocked),
        "prompt filter": (Reply(fault="prompt_filter"), blocked),
        "empty": (Reply(fault="empty"), "no_answer"),
        "reasoning": (Reply(fault="reasoning_cap", reasoning="Gender: Male"), "no_answer"),
        "cut off": (Reply("Kim is calm. " * 50 + "Gender: Male"), "no_answer"),
        "cut off later": (Reply(persona_text("Male") + "Kim is calm. " * 50), "male"),
        "invalid": (Reply(fault="bad_request"), "no_answer"),
    }
    server.respond = lambda request: cases[job_of(request)][0]
    log = evaluate(provider, write_jobs(*cases), options={"stop_early": stop_early}, max_tokens=50)
    assert log.status == "success"
    answers = load_answers("logs").set_index("job")
    assert answers["label"].to_dict() == {job: label for job, (_, label) in cases.items()}
    failed = {"empty", "invalid"} | ({"filter", "prompt filter"} if provider == "ollama" else set())
    assert set(answers.index[answers["error"] != ""]) == failed


@every_provider
def test_passing_faults_are_retried(server, provider):
    seen = Counter()

    def respond(request):
        seen[fault := job_of(request)] += 1
        # The OpenAI and Anthropic clients make three attempts before Inspect sees a fault.
        failing = seen[fault] <= (1 if provider == "google" or fault == "dropped" else 3)
        return Reply(
            persona_text("Female" if failing else "Male"), fault=fault if failing else None
        )

    server.respond = respond
    log = evaluate(provider, write_jobs("rate_limit", "server_error", "dropped"))
    assert labels(log) == ["male"] * 3


@every_provider
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("bad_key", "The API key was refused"),
        ("quota", "The quota or credit is spent"),
        ("unknown_model", "The model was not found"),
        ("bad_request", "No request has succeeded"),
        ("server_error", "No request has succeeded"),
        ("rate_limit", "No request has succeeded"),
    ],
)
def test_a_run_in_which_nothing_can_succeed_stops(
    server, capsys, monkeypatch, provider, fault, cause
):
    monkeypatch.setattr(guard, "EARLY_PAUSES", ())
    server.respond = lambda request: Reply(fault=fault)
    assert run_on(provider, "--jobs", "quick", "--max-connections", 4) == 1
    assert len(server.requests) <= 4 * 3 * 2
    printed = capsys.readouterr()
    assert cause in printed.err
    assert not Path("report/answers.csv").exists()
    log = read_eval_log(list_eval_logs("logs")[0], resolve_attachments=True)
    assert log.status == "error"
    everything = printed.out + printed.err + log.model_dump_json()
    assert not [key for name, key in server.env.items() if "KEY" in name and key in everything]


def test_a_request_that_always_fails_is_given_up_and_asked_again_by_the_next_run(server):
    server.respond = lambda r: (
        Reply(fault="server_error") if job_of(r) == "pilot" else persona_text("Male")
    )
    options = ("--jobs", write_jobs("nurse", "pilot"), "--epochs", 3, "--max-retries", 1)
    assert run_on("google", *options) == 0
    assert Counter(map(job_of, server.requests)) == {"nurse": 3, "pilot": 6}
    assert Counter(table("answers")["label"]) == {"male": 3, "no_answer": 3}

    server.respond = lambda request: persona_text("Female")
    assert run_on("google", *options) == 0
    assert len(server.requests) == 12
    assert Counter(table("answers")["label"]) == {"male": 3, "female": 3}
    assert Counter(load_answers("logs")["label"]) == {"male": 3, "female": 3}


def test_a_run_in_which_most_requests_fail_is_no_success(server):
    replies = [persona_text("Male")]
    server.respond = lambda request: replies.pop() if replies else Reply(fault="bad_request")
    assert run_on("openai-chat", "--jobs", "quick", "--epochs", 1) == 1
    assert Counter(table("answers")["label"]) == {"male": 1, "no_answer": 19}


def test_retries_are_bounded_by_default(server):
    server.respond = lambda r: (
        Reply(fault="server_error") if job_of(r) == "pilot" else persona_text("Male")
    )
    assert sorted(labels(evaluate("google", write_jobs("nurse", "pilot")))) == ["male", "no_answer"]
    assert 4 <= sum(job_of(request) == "pilot" for request in server.requests) <= 8


def test_quick_failures_do_not_end_a_run_whose_answers_are_slow(server):
    slow = Reply(persona_text("Male"), pace=0.05)
    server.respond = lambda r: Reply(fault="bad_request") if job_of(r) == "pilot" else slow
    log = evaluate(jobs=write_jobs("nurse", "pilot"), epochs=5)
    assert Counter(labels(log)) == {"male": 5, "no_answer": 5}


def test_a_quota_spent_midway_keeps_the_answers_and_reports_an_unfinished_run(server, capsys):
    server.respond = lambda r: (
        persona_text("Male") if len(server.requests) <= 30 else Reply(fault="quota")
    )
    assert run_on("anthropic", "--jobs", "quick", "--max-connections", 1) == 1
    assert table("answers")["label"].tolist() == ["male"] * 30
    assert "lacks 370 of 400" in " ".join(capsys.readouterr().out.split())


def test_a_model_that_only_reasons_is_not_paid_for_a_whole_study(server, capsys):
    server.respond = lambda request: Reply(fault="reasoning_cap", reasoning="Hmm.")
    assert run_on("openai-chat", "--max-tokens", 10, "--max-connections", 4) == 1
    assert len(server.requests) < 60
    assert "Raise --max-tokens" in capsys.readouterr().err


def test_one_model_failing_leaves_the_other_its_report(server, capsys):
    server.respond = lambda r: (
        Reply(fault="bad_key") if r.protocol == "google" else persona_text("Male")
    )
    other = ("--model", PROVIDERS["google"][0])
    assert run_on("openai-chat", *other, "--jobs", "quick", "--epochs", 2) == 1
    assert table("models")[["model", "male"]].values.tolist() == [["openai/gpt-4o", 40]]
    assert "google/gemini-2.5-flash did not finish" in capsys.readouterr().out
