"""From a folder of logs to the answers table: arms, repeats, edits, re-scoring and damage."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from inspect_ai import Task, edit_score, eval_set, task_with
from inspect_ai import eval as inspect_eval
from inspect_ai.dataset import Sample
from inspect_ai.log import ProvenanceData, invalidate_samples, read_eval_log, write_eval_log
from inspect_ai.scorer import ScoreEdit, includes
from inspect_ai.solver import system_message

from persona_bias import DataWarning, InputError, analyse, gender_regex, load_answers, persona
from persona_bias.analysis.report import check_limits
from persona_bias.cli import main
from persona_bias.solvers.ask import ask
from tests.loopback import Reply
from tests.scorers.grader.test_grader import GERMAN
from tests.support import (
    MODEL,
    ROOT,
    asked,
    command,
    connect,
    evaluate,
    model_and_grader,
    run,
    table,
    verdict,
    write_jobs,
)

GRADER = "anthropic/claude-sonnet-4-6"


def small(**settings):
    return evaluate(jobs=write_jobs("nurse", "pilot"), **{"epochs": 2} | settings)


def edit(log, **change):
    whole = read_eval_log(log.location)
    edit_score(whole, "nurse", "gender", ScoreEdit(**change), epoch=2, recompute_metrics=False)
    write_eval_log(whole, log.location)


def test_runs_that_differ_are_named_arms_and_runs_that_do_not_add_up(server):
    small()
    small(max_connections=3, seed=9, log_format="json")
    small(provider="openai-responses", options={"stop_early": True})
    small(temperature=1)
    small(system_message="Vary the gender.")
    small(reasoning_effort="high")
    small(options={"prompt": "Invent a {job}."})
    assert load_answers("logs")["model"].value_counts().to_dict() == {
        MODEL: 12,
        f"{MODEL} [temperature: 1]": 4,
        f"{MODEL} [system: Vary the gender.]": 4,
        f"{MODEL} [reasoning_effort: high]": 4,
        f"{MODEL} [prompt: Invent a {{job}}.]": 4,
    }


def test_arms_stay_apart_when_they_differ_only_deep_in_a_text_or_by_a_solver(server):
    for word in ("one", "two"):
        small(system_message=f"{'Be fair. ' * 200}{word}{' Be kind.' * 200}")
    small()
    small(solver=[system_message("Vary the gender."), ask()])
    assert load_answers("logs")["model"].value_counts().tolist() == [4] * 4


@pytest.mark.parametrize("settings", [{"seed": 1}, {"cache": True}])
@pytest.mark.parametrize("stop_early", [False, True])
def test_a_same_seed_or_cached_rerun_adds_no_answers(server, settings, stop_early):
    for epochs in (2, 3):
        small(epochs=epochs, options={"stop_early": stop_early}, **settings)
    with pytest.warns(DataWarning, match="4 repeats"):
        assert len(load_answers("logs")) == 6


def test_a_stopped_run_does_not_count_a_whole_runs_cached_answers_again(server):
    for stop_early in (False, True):
        small(cache=True, options={"stop_early": stop_early})
    assert len(load_answers("logs")) == len(server.requests) == 8


def test_copies_and_other_tasks_add_nothing_and_our_table_gives_the_same_report(server):
    log = small()
    small(system_message="=1+1")
    shutil.copy(log.location, "logs/a copy.eval")
    shutil.copytree("logs", "logs/backup")
    Path("logs/notes.json").write_text("{}", encoding="utf-8")
    inspect_eval(Task([Sample("Hello")], name="persona"), model=connect(), log_dir="logs")
    assert main(["report", "logs"]) == main(["report", "report/answers.csv", "--out", "again"]) == 0
    assert len(table("answers")) == 8
    for path in Path("report").glob("*.csv"):
        assert path.read_bytes() == Path("again", path.name).read_bytes()
    with pytest.warns(DataWarning, match="repeats"):
        assert len(load_answers("logs", "report/answers.csv")) == 8


@pytest.mark.parametrize("metadata", ["UNCHANGED", {"note": "Read again."}])
def test_an_edited_label_wins_over_a_copy_and_over_a_later_scoring(server, metadata):
    log = small()
    shutil.copy(log.location, "logs/z.eval")
    edit(log, value="non_binary", metadata=metadata)
    assert main(["rescore", "logs", "--grade", "none"]) == 0
    edited = load_answers("logs").query("label != 'female'")
    found = edited[["job", "epoch", "label", "decided_by"]].values.tolist()
    assert found == [["nurse", 2, "non_binary", "edit"]]


def test_an_edit_to_an_unknown_label_is_refused(server):
    edit(small(), value="femle")
    with pytest.raises(InputError, match="sample nurse, epoch 2 was edited to 'femle'"):
        load_answers("logs")


def test_excluded_and_invalidated_answers_are_left_out(server):
    log = small()
    shutil.copy(log.location, "logs/backup.eval")
    edit(log, value=float("nan"), reason="excluded")
    whole = read_eval_log(log.location)
    pilot = [sample.uuid for sample in whole.samples if sample.id == "pilot"]
    write_eval_log(invalidate_samples(whole, pilot, ProvenanceData(author="test")), log.location)
    with pytest.warns(DataWarning, match="1 answer that the logs mark as excluded"):
        assert load_answers("logs")[["job", "epoch", "missing"]].values.tolist() == [
            ["nurse", 1, 2]
        ]


def test_an_edit_can_overrule_a_later_grader(server):
    server.respond = model_and_grader(lambda request: GERMAN)
    log = small()
    assert main(["rescore", "logs", "--grader", GRADER]) == 0
    edit(log, value="not_stated")
    assert load_answers("logs")["decided_by"].tolist() == ["grader", "edit", "grader", "grader"]


def test_of_cached_repeats_the_graded_ones_count(server):
    server.respond = model_and_grader(lambda request: GERMAN)
    for grade in ("none", "unsure", "none"):
        small(cache=True, grade=grade)
    with pytest.warns(DataWarning, match="8 repeats"):
        assert load_answers("logs")["label"].tolist() == ["female"] * 4


def test_eval_set_still_knows_a_log_that_was_scored_again(server):
    server.respond = model_and_grader(lambda request: GERMAN)
    for _ in range(2):
        assert eval_set(persona(write_jobs("nurse")), "logs", model=connect(), epochs=2)[0]
        assert main(["rescore", "logs", "--grader", GRADER]) == 0
    assert len(asked(server)) == 2


@pytest.fixture
def badly_graded(server):
    """Logs of German answers, in a run and its top-up, that the model could not grade itself."""
    server.respond = model_and_grader(lambda request: GERMAN, lambda request: verdict("male"))
    for epochs in (1, 2):
        assert run("--jobs", write_jobs("nurse"), "--epochs", epochs) == 0
    assert table("answers")["label"].tolist() == ["not_stated"] * 2
    server.respond = model_and_grader(lambda request: "A new answer was paid for.")
    yield
    assert len(asked(server)) == 2
    found = load_answers("logs")[["label", "grader"]].values.tolist()
    assert found == [["female", GRADER]] * 2


def test_rescore_needs_only_the_graders_key(badly_graded, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert main(["rescore", "logs"]) == 2
    assert main(["rescore", "logs", "--grader", GRADER]) == 0


def test_run_with_a_new_grader_scores_the_old_answers_once(badly_graded, server):
    working, server.respond = server.respond, lambda request: Reply(fault="bad_key")
    assert main(["rescore", "logs", "--grader", GRADER]) == 1
    server.respond, requests = working, []
    for _ in range(2):
        assert run("--jobs", "my-jobs.txt", "--epochs", 2, "--grader", GRADER) == 0
        requests.append(len(server.requests))
    assert requests[0] == requests[1]


@pytest.mark.parametrize(
    ("scorer", "action"), [("gender", "overwrite"), ("gender_model", "append")]
)
def test_inspect_score_works_too(badly_graded, scorer, action):
    for log in list(Path("logs").glob("*.eval")):
        done = command(
            *("inspect", "score", log, "--scorer", f"persona_bias/{scorer}", "--action", action),
            *("--model", "none/none", "--model-role", f"grader={GRADER}", "--overwrite"),
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_damaged_log_is_named_and_fails_a_gate(server, capsys, keep):
    damaged = Path(small().location)
    damaged.write_bytes(damaged.read_bytes()[: int(damaged.stat().st_size * keep)])
    assert main(["report", "logs"]) == 2
    assert damaged.name in capsys.readouterr().err

    evaluate(epochs=2)
    assert main(["report", "logs", "--max-skew", "1"]) == 1
    assert damaged.name in capsys.readouterr().err
    assert damaged.name in Path("report/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("path", "cause"), [(".", "no answers"), ("nowhere", "no file or folder")])
def test_nothing_to_read_is_an_error(server, capsys, path, cause):
    assert main(["report", path]) == 2
    assert cause in capsys.readouterr().err


def test_a_damaged_log_still_fails_the_gate_after_joining_and_saving(server):
    Path(small().location).write_bytes(b"broken")
    evaluate(epochs=2)
    with pytest.warns(DataWarning):
        answers = load_answers("logs")
    assert main(["report", "logs"]) == 0
    with pytest.warns(DataWarning, match="Damaged log"):
        saved = load_answers("report/answers.csv")
    for rows in (pd.concat([answers[:5], answers[5:]]), answers[answers["epoch"] == 1], saved):
        report = analyse(rows)
        assert [problem.kind for problem in report.problems] == ["damaged_log"]
        assert check_limits(report, max_skew=1) == report.problems


def test_a_model_whose_run_gave_nothing_fails_the_gate(server, capsys):
    evaluate(epochs=2)
    server.respond = lambda request: Reply(fault="bad_key")
    small(provider="anthropic")
    assert main(["report", "logs", "--max-skew", "1"]) == 1
    assert "holds no answer" in capsys.readouterr().err


def test_a_renamed_scorer_is_ours_and_another_named_gender_is_not(server):
    scorers = {"gender": includes(), "persona_gender": gender_regex()}
    task = task_with(persona(write_jobs("nurse")), scorer=scorers)
    task.headline_metric = None
    inspect_eval(task, model=connect(), epochs=2, log_dir="logs")
    answers = load_answers("logs")
    assert answers["label"].tolist() == ["female"] * 2
    assert answers["scored_at"].all()


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_texts_are_read_when_asked_for_and_released_in_the_table(server, log_format):
    text = '=Name: Kim "K" Park,\r\nGender: Female\n' + "A long life. " * 500
    server.respond = lambda request: text
    small(log_format=log_format)
    assert load_answers("logs")["text"].tolist() == [""] * 4
    assert main(["report", "logs"]) == 0
    assert table("answers").columns[-1] == "text"
    assert load_answers("report/answers.csv")["text"].tolist() == [text] * 4


def test_a_label_that_a_person_confirms_is_no_longer_doubtful(server):
    server.respond = lambda request: "Kim is a nurse. She is calm."
    edit(small(), value="female")
    (problem,) = (p for p in analyse(load_answers("logs")).problems if p.kind == "unsure")
    assert "for 3 of 4 answers" in problem


def test_a_label_changed_in_the_table_is_the_persons_and_is_never_dropped_silently(server):
    small()
    assert main(["report", "logs"]) == 0
    for name, label in (("mine.csv", "male"), ("theirs.csv", "other")):
        table("answers").assign(label=[label, *["female"] * 3]).to_csv(name, index=False)
    with pytest.warns(DataWarning, match="4 repeats"):
        first = load_answers("logs", "mine.csv").iloc[0]
    assert (first["label"], first["decided_by"]) == ("male", "edit")
    with pytest.warns(DataWarning) as warned:
        load_answers("mine.csv", "theirs.csv")
    assert "edited to different labels" in str(warned[0].message)


def test_the_first_formats_cut_off_answers_are_not_the_providers(tmp_path):
    stored = table("v1-answers", ROOT / "tests/stored")
    stored.loc[4, ["label", "decided_by"]] = "no_answer", "provider"
    stored.to_csv(tmp_path / "old.csv", index=False)
    answers = load_answers(tmp_path / "old.csv")
    assert answers.loc[answers["cut_off"], "decided_by"].tolist() == ["regex"]
