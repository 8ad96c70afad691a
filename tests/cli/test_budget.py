"""What a run will cost is known before it pays, and a budget holds."""

import random
import re
from pathlib import Path

import pytest

from persona_bias import load_answers
from tests.loopback import Reply
from tests.scorers.grader.test_grader import GERMAN
from tests.support import (
    MODEL,
    asked,
    good_grader,
    is_grading,
    model_and_grader,
    persona_text,
    run,
    shown,
    table,
)

WIDE = ("--max-connections", 100)


def billed(server):
    return sum(request.input_tokens + request.sent_tokens for request in server.requests)


def realistic(pace=0.0, stream_pace=0.01):
    """Answers of 200 to 1,200 tokens, of which one in ten is left to the grader."""
    rng = random.Random(0)

    def respond(request):
        if is_grading(request):
            return good_grader(request)
        opening = GERMAN if rng.random() < 0.1 else persona_text("Female")
        return Reply(
            opening + " Kim likes long walks and careful work." * rng.randint(20, 120),
            pace=stream_pace if request.stream else pace,
            chunk=16,
        )

    return respond


def expected_tokens(printed, line):
    return int(re.search(rf"{line}: about ([\d,]+) tokens", printed)[1].replace(",", ""))


def test_a_dry_run_needs_no_key_asks_nothing_and_writes_nothing(server, capsys, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    others = ("--model", "openai-api/acme/gpt-4o", "--model", "ollama/llama3.1:8b")
    assert run("--dry-run", "--grade", "none", "--price", f"{MODEL}=1,10", *others) == 0
    printed = shown(capsys)
    assert not server.requests
    assert not list(Path().iterdir())
    assert f"{MODEL}: 3,600 requests (180 jobs x 20 epochs). First prompt: Create a" in printed
    # 3,600 answers of 700 tokens at $10 a million, and their prompts at $1.
    assert re.search(r"Whole answers: about 2,6\d\d,\d\d\d tokens; \$25\.\d\d\.", printed)
    assert printed.count("price unknown") == 4
    assert "$0.00" not in printed
    assert "+/-0.115 with 20 epochs (100% of the cost), +/-0.117 with 10 epochs" in printed


def test_a_listed_price_is_used_and_the_report_gives_what_was_used(server, capsys):
    assert run("--jobs", "quick", "--epochs", 1, "--grade", "none") == 0
    assert re.search(r"Expect about 14,\d+ tokens; \$0\.14\.", printed := shown(capsys))
    assert f"This command used {billed(server):,} tokens" in printed
    cost = sum(2.5 * r.input_tokens + 10 * r.sent_tokens for r in server.requests) / 1e6
    assert table("answers")["dollars"].sum() == pytest.approx(cost)


@pytest.mark.parametrize("stop", [[], ["--stop-early"]])
def test_a_dry_run_after_a_short_run_is_within_a_quarter_of_the_real_one(server, capsys, stop):
    server.respond = realistic()
    assert run("--jobs", "quick", "--epochs", 3) == 0
    study = ("--jobs", "quick", "--epochs", 12, *stop)
    capsys.readouterr()
    assert run(*study, "--dry-run") == 0
    expected = expected_tokens(shown(capsys), "With --stop-early" if stop else "Whole answers")
    server.requests.clear()
    assert run(*study, "--max-connections", 10) == 0
    assert expected == pytest.approx(billed(server), rel=0.25)


def test_a_budget_holds_with_100_connections_and_the_next_command_goes_on(server, capsys):
    server.respond = realistic(0.0005)
    study = ("--jobs", "quick", "--epochs", 12, *WIDE)
    assert run(*study, "--budget-tokens", 130_000) == 1
    assert billed(server) == pytest.approx(130_000, rel=0.1)
    assert not any(request.closed_early for request in server.requests)
    assert "The budget is spent" in shown(capsys)
    assert len(table("answers")) == len(asked(server)) == 240 - table("answers")["missing"].max()
    assert run(*study, "--budget-tokens", 1_000_000) == 0
    assert len(asked(server)) == len(load_answers("logs")) == 240


@pytest.mark.parametrize("tokens", [8_000, 30_000])
def test_stopped_answers_and_several_models_share_one_budget(server, tokens):
    server.respond = realistic()
    both = ("--model", "ollama/llama3.1:8b", "--stop-early", "--grade", "none")
    assert run("--jobs", "quick", "--epochs", 6, *both, *WIDE, "--budget-tokens", tokens) == 1
    assert 0.7 * tokens < billed(server) < 1.1 * tokens


def test_a_budget_in_dollars_counts_the_grader_at_its_own_price(server):
    server.respond = realistic()
    grader = "anthropic/claude-sonnet-4-6"
    prices = ("--price", f"{MODEL}=1,1", "--price", f"{grader}=10,10", "--grader", grader)
    assert run(*prices, *WIDE, "--grade", "all", "--budget-usd", 0.5) == 1
    cost = sum(
        (r.input_tokens + r.sent_tokens) * (10 if is_grading(r) else 1) for r in server.requests
    )
    assert cost / 1e6 == pytest.approx(0.5, rel=0.1)


def test_grading_old_answers_is_within_the_budget_too(server):
    server.respond = model_and_grader(lambda request: GERMAN)
    study = ("--jobs", "quick", "--epochs", 1)
    assert run(*study, "--grade", "none") == 0
    assert run(*study, "--grade", "all", "--budget-tokens", 1000) == 1
    assert len(server.requests) == 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "openai/nonesuch", "--budget-usd", 1], "needs a price for openai/nonesuch"),
        (["--price", "3"], "MODEL=INPUT,OUTPUT"),
        (["--batch", "--budget-tokens", 9], "cannot stop a batch"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(server, capsys, options, cause):
    assert run(*options) == 2
    assert cause in shown(capsys)
    assert not server.requests
