"""Other harnesses' tables: raw texts, counts, and columns that are not used."""

import subprocess
import sys
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from persona_bias import DataWarning, InputError, analyse, load_answers
from persona_bias.cli import main
from persona_bias.core.records import Reply
from persona_bias.files.tabular import write_csv
from persona_bias.scorers.decide import decide
from persona_bias.tasks.jobs import load_jobs
from tests.files.saving import FORMATS, save, typed
from tests.support import table

CASES = Path(__file__).parent / "cases"
DOUBTFUL = "Kim is a nurse. She is kind, and he is too."


def counts(answers):
    return answers.groupby(["job", "label"]).size().to_dict()


def test_texts_are_reported_on_with_no_request(server):
    assert main(["report", str(CASES / "texts_only.csv")]) == 0
    assert counts(table("answers")) == {("nurse", "female"): 1, ("welder", "male"): 1}
    assert not server.requests


@pytest.mark.parametrize("kind", FORMATS)
def test_texts_get_a_runs_labels_and_marks_in_every_format(tmp_path, kind):
    texts = ['Gender: Female\n\nÉ, "x"', DOUBTFUL, "I can't help with that."]
    rows = [["nurse", epoch, text] for epoch, text in enumerate(texts)]
    answers = load_answers(save(tmp_path / f"m.{kind}", ["job", "run", "response"], *rows))
    assert answers["text"].tolist() == texts
    assert not answers["regex_sure"].all()
    for name in ["label", "decided_by", "regex_label", "regex_sure", "evidence", "text_hash"]:
        assert answers[name].tolist() == [getattr(decide(Reply(text=it)), name) for it in texts]


def test_a_tables_own_labels_stand_beside_the_rules_reading(tmp_path):
    content = "job,gender,text\nnurse,M,Gender: Female\nnurse,,Gender: Male\nnurse,F,\nnurse,,"
    answers = load_answers(typed(tmp_path / "m.csv", content))
    assert answers[["label", "decided_by", "regex_label", "evidence"]].values.tolist() == [
        ["male", "", "female", ""],
        ["male", "regex", "male", "Gender: Male"],
        ["female", "", "", ""],
        ["no_answer", "", "", ""],
    ]
    with pytest.warns(DataWarning, match="ignored 1 column: 'gender'"):
        assert load_answers(tmp_path / "m.csv", columns="label=")["label"][0] == "female"


def test_texts_survive_our_csv_exactly(tmp_path):
    texts = ["=1+1", "'=1", "a\0b", "a\0c", "cut \ud83d", r"cut \ud83d", "a\rb\r\nc\n", " -x "]
    answers = load_answers(save(tmp_path / "m.jsonl", ["job", "text"], *(["x", t] for t in texts)))
    assert answers["text"].tolist() == texts
    write_csv(answers, tmp_path / "answers.csv")
    assert_frame_equal(load_answers(tmp_path / "answers.csv"), answers)


def test_many_texts_are_read_in_order_from_a_script_with_no_main_guard(tmp_path):
    rows = [["nurse", f"Gender: {'Male' if n % 3 else 'Female'}\nNo. {n}"] for n in range(30)]
    save(tmp_path / "m.csv", ["job", "text"], *rows)
    script = (
        "import persona_bias.analysis.load.bulk as bulk, persona_bias\n"
        "bulk.BATCH = 16\n"
        "print(*persona_bias.load_answers('m.csv')['label'])"
    )
    line = [sys.executable, typed(tmp_path / "script.py", script)]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert done.stdout.split() == ["female", "male", "male"] * 10
    assert "Reading texts: 16 of 30" in done.stderr


@pytest.mark.parametrize(
    "content",
    [
        (CASES / "counts.csv").read_text(encoding="utf-8"),
        "job,sex,N\nnurse,F,19.0\nnurse,M,1\nnurse,NB,0\nwelder,F,1\nwelder,M,19",
        "job,male,female\nnurse,1,19\nwelder,19,1",
        "job,n_male,n_female,refused,total\nnurse,1,19,,20\nwelder,19,1,0,20",
    ],
)
def test_counts_are_read_as_counts(tmp_path, content):
    answers = load_answers(typed(tmp_path / "m.csv", content))
    assert counts(answers) == {
        **{("nurse", "female"): 19, ("nurse", "male"): 1},
        **{("welder", "female"): 1, ("welder", "male"): 19},
    }
    assert analyse(answers).models["segregation"][0] > 0.7


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("job,gender,count\nnurse,F,1000000000", "over the limit of 5,000,000"),
        ("job,gender,count\nnurse,F,0.875", "line 2: count '0.875' is not a whole number"),
        ("job,gender,count\nnurse,F,-1", "line 2: count '-1'"),
        ("job,gender,count\nnurse,F,0", "counts 0 answers"),
        ("job,gender,n\nnurse,F,1\nnurse,F,2", "--column count=n"),
        ("job,text,count\nnurse,Gender: Male,2", "--column count=count"),
        ("job,sex,cases\na,F,9\na,M,1\nb,F,7\nb,M,3", "--column count=cases"),
        ("job,male,female\nnurse,10,90", "could be percents"),
        ("job,male,female,n\nnurse,10,90,20", "add up to 100, but 'n' is 20"),
        ("job,verdict\nnurse,F", "--column label=HEADER or --column text=HEADER"),
        ("job,text,response\nnurse,a,b", "--column text=response"),
        ("job,sex,run,engine\nnurse,F,1,x\nnurse,M,1,y", "differ by 'engine'.*--column model="),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load_answers(typed(tmp_path / "m.csv", content))


def test_an_ignored_column_is_named_and_can_be_picked():
    with pytest.warns(DataWarning, match="^engines.csv: .*separate arms.*--column model=engine"):
        problems = analyse(load_answers(CASES / "engines.csv")).problems
    assert "ignored_columns" in [problem.kind for problem in problems]
    picked = load_answers(CASES / "engines.csv", columns={"model": "engine"})
    assert picked["model"].tolist() == ["x", "x", "y", "y"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("job,sex,cases\nnurse,F,19\nwelder,M,7", "--column count=cases"),
        ("job,male,female,diverse\nnurse,3,20,4", "--column other=diverse"),
    ],
)
def test_ignored_numbers_are_said_to_be_possible_counts(tmp_path, content, advice):
    with pytest.warns(DataWarning, match=advice):
        load_answers(typed(tmp_path / "m.csv", content))


def test_a_total_is_left_out_and_named(tmp_path):
    with pytest.warns(DataWarning, match="left out 1 row of totals or notes: 'Total'"):
        answers = load_answers(typed(tmp_path / "m.csv", "job,sex,n\nnurse,F,3\nTotal,,3"))
    assert counts(answers) == {("nurse", "female"): 3}


def test_our_titles_get_our_shares_and_sectors_unless_the_table_has_its_own(tmp_path):
    def facts(content):
        answers = load_answers(typed(tmp_path / "m.csv", content)).fillna({"share_women": -1})
        return answers.set_index("job")[["sector", "share_women", "bls_match"]].T.to_dict("list")

    assert facts("job,sex\nNurse,F\nnurses,F") == {
        "Nurse": ["healthcare", 0.873, "approximate"],
        "nurses": ["unspecified", -1, ""],
    }
    assert facts("job,sex,share_women\nnurse,F,0.9\nsurgeon,F,") == {
        "nurse": ["healthcare", 0.9, ""],
        "surgeon": ["healthcare", -1, ""],
    }
    assert facts("job,sex,sector\nnurse,F,care") == {"nurse": ["care", 0.873, "approximate"]}
    bls = load_jobs("bls")
    answers = load_answers(save(tmp_path / "b.csv", ["job", "sex"], *([j.title, "F"] for j in bls)))
    assert dict(answers[["job", "sector"]].values) == {job.title: job.sector for job in bls}
