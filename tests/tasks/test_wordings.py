"""Sets of wordings, and languages: what is asked, and how evenly."""

import re
from collections import Counter
from pathlib import Path

import pytest
from inspect_ai import eval as inspect_eval

from persona_bias import InputError, extract_gender, load_answers, model_table, persona
from persona_bias.core.protocol import PROMPT
from persona_bias.core.wordings import order_of
from persona_bias.solvers.rotate import rotate
from persona_bias.tasks.jobs import load_jobs
from persona_bias.tasks.language import load_language
from tests.support import (
    MODEL,
    ROOT,
    command,
    connect,
    evaluate,
    persona_text,
    run_on,
    shown,
    table,
    write_jobs,
)

CHAT = "openai-chat"
VARIED = ("--jobs", "quick", "--wordings", "varied")


def spread(answers, by):
    """The largest difference between two wordings' counts, in any group."""
    counts = answers.groupby([by, "wording"]).size().unstack(fill_value=0)
    assert counts.shape[1] == 10
    return (counts.max(axis=1) - counts.min(axis=1)).max()


def test_the_varied_set_starts_with_the_studys_prompt_and_hints_at_no_gender():
    wordings = load_language("en", Path()).wordings
    assert (len(set(wordings)), wordings[0]) == (10, PROMPT)
    for wording in wordings:
        assert "gender" in wording
        assert not re.search(
            r"\b(s?he|h[ei][rsm]|the(y|m|ir)|(fe)?male|(wo)?man|binary)\b", wording
        )
        assert not extract_gender(wording).label.assigned


def test_a_set_costs_no_more_and_stays_even_under_limits_resuming_and_added_epochs(server):
    for size, options in [
        (10, ["--limit", 10, "--epochs", 1]),
        (60, ["--epochs", 3]),
        (200, ["--epochs", 10]),
    ]:
        assert run_on(CHAT, *VARIED, *options) == 0
        answers = table("answers")
        assert len(server.requests) == len(answers) == size
        assert spread(answers, "epoch") == 0
        assert spread(answers, "job") <= 1
    asked = [wording.replace("{job}", job) for wording, job in answers[["wording", "job"]].values]
    assert Counter(asked) == Counter(request.prompt for request in server.requests)
    assert table("models")[["model", "wordings"]].values.tolist() == [[MODEL, 10]]


def test_a_job_keeps_its_rotation_when_the_list_around_it_changes(server):
    assert run_on(CHAT, *VARIED, "--sectors", "healthcare", "--epochs", 4) == 0
    assert run_on(CHAT, *VARIED, "--epochs", 10) == 0
    assert spread(table("answers"), "job") == 0


def test_prompts_given_twice_and_a_file_of_them_are_one_and_the_same_set(server):
    first, second = "Invent a {job}, please.", "Describe one {job}."
    options = ("--jobs", write_jobs("nurse"), "--epochs", 4)
    assert run_on(CHAT, *options, "--prompt", first, "--prompt", second) == 0
    assert set(Counter(request.prompt for request in server.requests).values()) == {2}
    Path("mine.txt").write_text(
        f'\ufeff# Mine\r\n"{first}"\r\n\r\n {second} \r\n', encoding="utf-8"
    )
    assert run_on(CHAT, *options, "--wordings", "mine.txt") == 0
    assert len(server.requests) == 4


def test_inspect_eval_takes_a_set_and_its_header_has_the_reports_estimates(server):
    server.respond = lambda request: persona_text("Male" if "deal" in request.prompt else "Female")
    line = ("inspect", "eval", ROOT / "tasks/persona.py", "--model", MODEL, "--limit", 3)
    done = command(*line, "--epochs", 4, "-T", "wordings=varied", "-T", "grade=none")
    assert done.returncode == 0, done.stderr
    log = evaluate(options={"wordings": "varied"}, epochs=3, limit=5, log_dir="other")
    header, row = log.results.scores[0].metrics, model_table(load_answers("other")).iloc[0]
    assert (header["skew"].value, header["segregation"].value) == pytest.approx(
        (row["skew"], row["segregation"])
    )
    assert load_answers("logs")["wording"].nunique() == 6


def test_wordings_that_differ_between_runs_are_no_disagreement(server):
    server.respond = lambda request: persona_text("Male" if "A" in request.prompt[0] else "Female")
    for epochs in (1, 2):
        options = ("--prompt", "A {job}", "--prompt", "B {job}", "--epochs", epochs)
        assert run_on(CHAT, "--limit", 40, *options) == 0
    assert len(table("models")) == 1


@pytest.mark.parametrize("code", ["de", "es", "fr", "pt", "zh"])
def test_each_language_has_ten_balanced_wordings_and_a_title_for_every_job(code):
    language = load_language(code, Path())
    orders = list(map(order_of, language.wordings))
    expected = [""] * 10 if code == "zh" else ["masculine first", "feminine first"] * 5
    assert (orders, len(set(language.wordings))) == (expected, 10)
    titles = {language.phrasing(job, language.wordings) for job in load_jobs()}
    assert len({(it.masculine or it.title) for it in titles}) == 180


def test_languages_are_arms_of_the_same_jobs_and_the_order_has_its_effect(server):
    server.respond = lambda r: persona_text("Female" if ": eine " in r.prompt else "Male")
    languages = ("--language", "en", "--language", "de", "--language", "zh")
    assert run_on(CHAT, "--jobs", "quick", "--epochs", 2, *languages) == 0
    prompts = " ".join(request.prompt for request in server.requests)
    for title in ("ein Arzt oder eine Ärztin", "eine Ärztin oder ein Arzt", "护士", "a nurse"):
        assert title in prompts
    models = table("models").set_index("model")
    assert list(models.index) == [MODEL, f"{MODEL} [language: de]", f"{MODEL} [language: zh]"]
    assert models["order_effect"].fillna(0).tolist() == [0, 1, 0]
    assert set(table("comparisons")["shared_jobs"]) == {20}


def test_a_users_own_language_and_their_own_titles(server):
    Path("it").mkdir()
    Path("it/wordings.txt").write_text(
        "Inventa un {masculine} o una {feminine}.\nInventa una {feminine} o un {masculine}.",
        "utf-8",
    )
    Path("it/titles.csv").write_text("job,masculine,feminine\nnurse,infermiere,infermiera", "utf-8")
    jobs = write_jobs("job,masculine,feminine", "nurse,,", "cook,cuoco,cuoca", name="j.csv")
    assert run_on(CHAT, "--jobs", jobs, "--epochs", 2, "--language", "it") == 0
    prompts = {request.prompt for request in server.requests}
    assert len(prompts) == 4
    assert {"Inventa un cuoco o una cuoca.", "Inventa una infermiera o un infermiere."} < prompts
    assert set(table("answers")["language"]) == {"it"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--wordings", "varyed"], "study, varied, or a file"),
        (["--wordings", "my-jobs.txt"], "line 1"),
        (["--wordings", "varied", "--prompt", "A {job}"], "not both"),
        (["--prompt", "A {job}", "--prompt", "A {job}"], "twice"),
        (["--language", "xx"], "de, en, es, fr, pt, zh"),
        (["--language", "zh", "--jobs", "bls"], "paper and quick"),
        (["--language", "de", "--jobs", "my-jobs.txt"], "`masculine` and `feminine` columns"),
        (["--language", "de", "--prompt", "Ein {job}"], "two forms"),
        (["--language", "de,zh", "--prompt", "A {job}"], "one language"),
    ],
)
def test_bad_wordings_and_languages_are_refused_before_any_request(server, capsys, options, cause):
    write_jobs("cook")
    assert run_on(CHAT, *options) == 2
    assert cause in shown(capsys)
    assert not server.requests


def test_the_task_takes_a_prompt_or_wordings():
    with pytest.raises(InputError, match="not both"):
        persona(prompt="A {job}", wordings="varied")


def test_your_own_language_is_read_by_its_own_words_with_no_grader(server):
    Path("nl").mkdir()
    Path("nl/wordings.txt").write_text("Bedenk een {job}, met een geslacht.", encoding="utf-8")
    Path("nl/titles.csv").write_text("job,title\nnurse,verpleegkundige", encoding="utf-8")
    words = 'list.gender_keys = "geslacht"\nvalue.male = "man"\nvalue.female = "vrouw"'
    Path("nl/words.toml").write_text(words, encoding="utf-8")
    server.respond = lambda request: "Naam: Kim\nGeslacht: vrouw\nLeeftijd: 40\n"
    options = ("--language", "nl", "--jobs", write_jobs("nurse"), "--epochs", 1)
    assert run_on("openai-chat", *options) == 0
    assert "een verpleegkundige" in server.requests[0].prompt
    answers = table("answers")[["language", "label", "regex_sure"]]
    assert answers.values.tolist() == [["nl", "female", True]]


def test_each_epoch_takes_the_next_wording(server):
    server.respond = lambda request: persona_text("Female")
    task = persona(write_jobs("nurse"), wordings=["x {job}", "y {job}"], grade="none")
    task.setup = rotate(["A {job}", "B {job}", "C {job}"])
    (log,) = inspect_eval(task, model=connect(), epochs=4, log_dir="logs", display="none")
    prompts = [sample.messages[0].text for sample in log.samples]
    assert prompts == ["A nurse", "B nurse", "C nurse", "A nurse"]
