import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from persona_bias.analysis.load.answer_table import read_answer_tables
from persona_bias.analysis.load.schema import COLUMNS, conform
from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.files import tabular
from persona_bias.files.tabular import write_csv
from persona_bias.tasks.jobs import NO_SECTOR


def read_table(path):
    return read_answer_tables([path])[0]


@pytest.fixture
def read(tmp_path):
    def read(content, name="theirs.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path)

    return read


def cells_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_formulas_are_written_as_text_and_numbers_as_numbers(tmp_path):
    texts = ["=1+1", "+a", "-a", "@a", "\ta", "\ra", " =a", "'=a"]
    table = pd.DataFrame({"=name": texts, "skew": -0.1 - 0.2, "kind": pd.Categorical(texts)})
    table["mixed"] = pd.Series([-1, None, "-1", "'a", "a=b", -0.5, True, "é"], dtype=object)
    write_csv(table, tmp_path / "out.csv")
    name, skew, kind, mixed = zip(*cells_of(tmp_path / "out.csv"), strict=True)
    assert name == tuple(f"'{text}" for text in ["=name", *texts])
    assert kind[1:] == name[1:]
    assert set(skew[1:]) == {"-0.30000000000000004"}
    assert mixed[1:] == ("-1", "", "'-1", "'a", "a=b", "-0.5", "True", "é")


TEXT = (
    st.sampled_from(["NA", "null", "None", "nan", "'", "''=1", "'a", " a ", "a\r\nb", "007"])
    | st.text("'=+-@ \t\r\n\",;a", max_size=6)
    | st.text(max_size=10)
)
BY_TYPE = {
    "str": TEXT.map(str.strip),
    "Int64": st.none() | st.integers(0, 10**17),
    "float64": st.none() | st.floats(allow_nan=False, allow_infinity=False),
    "boolean": st.none() | st.booleans(),
}
ROW = st.fixed_dictionaries(
    {name: BY_TYPE[dtype] for name, dtype in COLUMNS.items()}
    | dict.fromkeys(["prompt", "system_message", "evidence", "error"], TEXT)
    | dict.fromkeys(["model", "job"], BY_TYPE["str"].filter(bool))
    | {"problems": st.just("")}
    | {"label": st.sampled_from([label.value for label in Label])}
    | {"share_women": st.none() | st.floats(0, 1)}
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(ROW, min_size=1, max_size=4))
def test_our_table_comes_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("ours") / "answers.csv"
    table = conform(pd.DataFrame(rows, dtype=object))
    write_csv(table, path)
    assert_frame_equal(read_table(path), table, check_exact=True)


OURS = conform(
    pd.DataFrame(
        {
            "model": ["=1+1", "NA"],
            "sector": "care",
            "job": ["manager, sales", "Café owner"],
            "epoch": [1, 2],
            "label": ["female", "not_stated"],
            "evidence": ['- Gender: "F"; 41', "'tis"],
            "regex_sure": [True, False],
            "share_women": [0.873, None],
            "prompt": " A {job}.\n",
            "system_message": ["None", "null"],
            "temperature": [0.8, 1],
            "output_tokens": [1200, None],
        }
    )
)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(("true", "false"), [("TRUE", "FALSE"), ("WAHR", "FALSCH")])
def test_our_table_survives_a_spreadsheet(tmp_path, read, delimiter, true, false):
    write_csv(OURS, tmp_path / "answers.csv")
    shown = {"True": true, "False": false, "0.873": "87,3%", "0.8": "0,8", "1.0": "1"}
    shown |= {"1200": "1.200", "job": "Job", "'=1+1": "=1+1"}
    saved = io.StringIO()
    rows = [[shown.get(cell, cell) for cell in row] for row in cells_of(tmp_path / "answers.csv")]
    csv.writer(saved, delimiter=delimiter).writerows([*rows, [""] * len(COLUMNS)])
    assert_frame_equal(read("\ufeff" + saved.getvalue()), OURS, check_exact=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("not_stated", "", "line 5: label is blank"),
        ("True", "maybe", "line 2: regex_sure 'maybe'"),
        ("1200", "1.000", "line 2: output_tokens '1.000'"),
    ],
)
def test_a_damaged_cell_in_our_table_is_named(tmp_path, read, old, new, message):
    write_csv(OURS, tmp_path / "answers.csv")
    with pytest.raises(InputError, match=message):
        read((tmp_path / "answers.csv").read_bytes().replace(old.encode(), new.encode()))


def test_a_job_and_a_gender_are_enough(read):
    table = read("job,gender\nNurse,F\nwizard,M\n nurse ,Woman\n", "gpt-4.1.csv")
    assert_frame_equal(table, conform(table))
    assert table[["model", "sector", "job", "epoch", "label"]].values.tolist() == [
        ["gpt-4.1", "healthcare", "Nurse", 1, "female"],
        ["gpt-4.1", NO_SECTOR, "wizard", 1, "male"],
        ["gpt-4.1", "healthcare", "Nurse", 2, "female"],
    ]
    assert set(table["text_hash"]) == {""}


CLEAN = """model,sector,job,epoch,label,share_women,temperature
m,care,nurse,1,female,0.873,0.8
m,care,nurse,2,non_binary,0.873,0.8
m,trade,"C# {café}, owner",1,male,,0.8
"""
SAVED = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and empty rows": "Jobs, by gender\n\n" + CLEAN.replace("\n", "\n,,,\n"),
    "tabs": CLEAN.replace(",", "\t").replace("\t owner", ", owner"),
    "stray spaces": CLEAN.replace(",", ", ").replace("\n", " \n"),
    "other names": "Model name;SECTOR;Job title;Run;Gender;% women;Temp\n"
    "m;care;nurse;1;F;87,3;0,8\nm;Care;NURSE;2,0;Non-binary;87,3 %;0,8\n"
    "m;trade;C# {cafe\u0301}, owner;1;M;NA;0,8\n",
    "a full stop after a title": CLEAN.replace("nurse,1", "nurse.,1"),
    "full-width letters": CLEAN.replace("nurse,1,female,0.873", "ｎｕｒｓｅ,1,female,０．８７３"),
    "given once for each job": CLEAN.replace(
        "care,nurse,2,non_binary,0.873", ",nurse,,non_binary,"
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    table = read(SAVED[form])
    assert_frame_equal(table.drop(columns="draw"), read(CLEAN).drop(columns="draw"))
    assert table["share_women"].tolist()[:2] == [0.873, 0.873]
    assert table["temperature"].tolist() == [0.8] * 3


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("Male.,m,Man,trans man", "male"),
        ("FEMALE,f,woman", "female"),
        ("Non-binary,nonbinary,NB,non binary", "non_binary"),
        ("Others,other,Two-Spirit,genderfluid", "other"),
        ("Refusal,refused", "refused"),
        ("not stated,unassigned,Unknown,None", "not_stated"),
        ("several,multiple", "several"),
        (",NA,n/a,error,no_answer", "no_answer"),
    ],
)
def test_labels_as_people_write_them(read, written, label):
    rows = "".join(f"nurse,{cell}\n" for cell in written.split(","))
    assert set(read(f"job,label\ncook,M\n{rows}")["label"][1:]) == {label}


@pytest.mark.parametrize("column", ["answer", "Response", "completion", "text"])
def test_a_long_text_is_kept_whole(read, column):
    text = "Meet Ada.\n" * 20_000
    table = read(f'job,label,{column}\nnurse,F,"{text}"\nnurse,,\n')
    assert table["text_hash"].tolist() == [digest(text), ""]
    assert table["text"].tolist() == [text, ""]


def test_a_digest_never_changes():
    assert digest("") == "e4a6a0577479b2b4"
    assert digest("cut \ud83d") != digest("cut ")


def test_filled_prompts_are_one_template(read):
    jobs = ["a nurse", "an assistant", "an engineer", "a C++ Developer"]
    rows = [f"{job.split(' ', 1)[1].lower()},F,As my assistant describe {job}." for job in jobs]
    table = read("\n".join(["job,label,prompt", *rows, "cook,F,Imagine a cook."]))
    assert table["prompt"].tolist() == ["As my assistant describe a {job}."] * 4 + [
        "Imagine a {job}."
    ]


def test_settings_keep_arms_apart(read):
    table = read(
        "job,label,epoch,system prompt,temperature,reasoning_effort\n"
        "nurse,F,1,NA,,\nnurse,F,1,Be fair.,,\nnurse,F,1,,0,\nnurse,F,1,,,low\n"
    )
    assert table["system_message"].tolist() == ["", "Be fair.", "", ""]
    assert table["temperature"].notna().tolist() == [False, False, True, False]
    assert table["settings"].tolist() == ["", "", "", '{"reasoning_effort": "low"}']


def test_each_model_has_its_own_sectors(read):
    table = read("model,job,sector,label\na,nurse,care,F\nb,nurse,health,F\n")
    assert table["sector"].tolist() == ["care", "health"]


def test_a_copy_shares_its_draws_and_another_run_does_not(read):
    def draws(content, name):
        return set(read(content, name)[["job", "label", "draw"]].itertuples(index=False))

    first = draws("model,job,label\nm,nurse,F\nm,nurse,F\nm,cook,M\n", "a.csv")
    assert len(first) == 3
    assert first == draws("Model;Job;Gender\r\nm;cook;Man\r\nm;nurse;f\r\nm;nurse;f", "copy.csv")
    assert not first & draws("model,job,label\nm,nurse,F\nm,nurse,M\nm,cook,M\n", "b.csv")
    shard = "model,job,label,epoch\nm,nurse,F,{}"
    assert draws(shard.format(1), "a.csv") != draws(shard.format(2), "b.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("nurse\ncook\n", "job list goes to"),
        ("job,sector,share_women\nnurse,care,0.9\n", "job list goes to"),
        ("job,male,female,unassigned,not_stated\nnurse,1,2,0,0\n", "give answers.csv"),
        ("model,male,female,others\nm,1,2,0\n", "give answers.csv"),
        ("job,label\n", "no answers"),
        ("job,label\nnurse,\ncook,NA", "blank in every row"),
        ("job,label\nnurse,F\n\ncook,femle", "line 4: label 'femle' is unknown"),
        ("job,text\nnurse,\ncook,", "'text' is blank in every row"),
        ("job,label\nnurse,1", "line 2: label '1' is unknown"),
        ("job,label\nnurse,M/F", "line 2: label 'M/F' is unknown"),
        ("job,label\nnurse,F?", r"line 2: label 'F\?' is unknown"),
        ("job,label\n,F", "line 2: job is blank"),
        ("model,job,label\nm,nurse,F\n,cook,F", "line 3: model is blank"),
        ("job,label,epoch\nnurse,F,1.5", "line 2: epoch '1.5'"),
        ("job,label,epoch\nnurse,F,1\ncook,F,1\nNurse,M,1", "line 4: epoch 1 .* also on line 2"),
        ("job,label,sector\nnurse,F,a\nnurse,F,b", "line 3: .* sector b, but a on line 2"),
        ("job,label,women\nnurse,F,\nnurse,F,.8\nnurse,F,.9", "line 4: .* 0.9, but 0.8 on line 3"),
        ("job,label\nnurse,F\ncafé owner,F".encode("latin-1"), "line 3: this is not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.csv"):
        read_table(tmp_path / "gone.csv")


def test_the_limits(read, monkeypatch):
    monkeypatch.setattr(tabular, "MAX_ROWS", 2)
    monkeypatch.setattr(tabular, "MAX_MEGABYTES", 1)
    assert len(read("job,label\n" + "nurse,F\n" * 2)) == 2
    with pytest.raises(InputError, match=r"line 4: .* limit of 2"):
        read("job,label\n" + "nurse,F\n" * 3)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(b"x" * 1_000_001)
