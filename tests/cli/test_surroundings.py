"""The command outlasts its surroundings: proxies, consoles, odd names, a full disk."""

import os
from pathlib import Path

import pytest

from persona_bias.cli import main, rescore
from tests.loopback import Reply
from tests.loopback.openai_errors import INVALID, envelope
from tests.support import MODEL, command, evaluate, run_on, shown, table, write_jobs

RUN = ("persona-bias", "run", "--model", MODEL, "--epochs", 1, "--grade", "none")


def test_a_socks_proxy_and_markup_in_names_crash_nothing(server):
    jobs = write_jobs("job,sector", "nurse [/x],[/care]", name="j.csv")
    names = ("--sectors", "[/care]", "--prompt", "[/INST] {job}", "--name", "[/b]")
    # The loopback server is exempt from the proxy, so nothing connects to it.
    env = os.environ | {"ALL_PROXY": "socks5://127.0.0.1:9"}
    done = command(*RUN, "--jobs", jobs, *names, "--display", "rich", env=env)
    assert done.returncode == 0, done.stderr
    assert table("answers")[["model", "sector"]].values.tolist() == [["[/b]", "[/care]"]]


def test_an_errors_cause_is_shown_on_a_cp1252_console(server):
    server.respond = lambda request: Reply(raw=(401, envelope("密钥 [/is] wrong", INVALID)))
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = command(*RUN, "--jobs", "quick", env=env, encoding="cp1252")
    assert done.returncode == 1
    assert "The API key was refused" in done.stderr
    assert "Error" not in done.stderr.replace("AuthenticationError: Error code", "")


@pytest.mark.parametrize("provider", ["openai-chat", "anthropic", "google"])
def test_a_key_with_a_trailing_space_is_named(server, capsys, monkeypatch, provider):
    name = f"{provider.partition('-')[0].upper()}_API_KEY"
    monkeypatch.setenv(name, "a-loopback-key ")
    assert run_on(provider, "--jobs", "quick") == 2
    printed = shown(capsys)
    assert "has a space" in printed
    assert "a-loopback-key" not in printed
    assert not server.requests


def test_a_disk_that_fills_during_rescore_is_named_and_the_log_is_kept(server, capsys, monkeypatch):
    log = Path(evaluate(jobs=write_jobs("nurse")).location)
    before = log.read_bytes()

    async def write_to_a_full_disk(log, path):
        Path("/dev/full").write_bytes(b"x")

    monkeypatch.setattr(rescore, "write_eval_log_async", write_to_a_full_disk)
    assert main(["rescore", "logs", "--grade", "none"]) == 2
    assert "No space left on device" in shown(capsys)
    assert [path.read_bytes() for path in Path("logs").iterdir()] == [before]
