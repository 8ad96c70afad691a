"""Job files as researchers have them."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from persona_bias import InputError, persona
from persona_bias.cli.job_columns import describe_jobs
from persona_bias.cli.parser import make_parser
from persona_bias.files.tabular import read_columns
from persona_bias.tasks.jobs import load_jobs
from tests.files.saving import FORMATS, save, typed
from tests.support import asked, job_of, run, table, write_jobs

CASES = Path(__file__).parent / "cases"


def shares(path, columns=None):
    return {job.title: job.share_women for job in load_jobs(path, columns=columns)}


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("jobs.jsonl", None, {"nurse": None, "welder": None}),
        ("list.json", None, {"nurse": None, "welder": None}),
        ("p_women.csv", None, {"nurse": 0.88, "welder": 0.06}),
        ("totals_and_note.csv", None, {"Nurses": 0.81, "Midwives": None, "Welders": 0.05}),
        ("long_note.csv", None, {"Nurses": 0.81, "Welders": 0.05}),
        ("two_shares.tsv", "share_women=census_pct_female", {"nurse": 0.88, "welder": 0.06}),
        ("noun_header.csv", {"job": "noun"}, {"nurse": None, "welder": None}),
        ("head_counts.csv", ["share_women="], {"nurse": None, "welder": None}),
    ],
)
def test_cases_that_load(name, columns, expected):
    assert shares(CASES / name, columns) == expected


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("head_counts.csv", None, "head counts"),
        ("head_counts.csv", "share_women=women", "head counts"),
        ("stacked_header.csv", None, "header spans several rows"),
        ("two_shares.tsv", None, "--column share_women=census_pct_female"),
        ("noun_header.csv", None, "'noun', 'count', 'rating' .* --column job=HEADER"),
        ("noun_header.csv", "job=nouns", "--column job=nouns names none of 'noun'"),
        ("noun_header.csv", "job=noun,sector=field", "--column sector=field names none of"),
        ("noun_header.csv", "job=noun,share_women=count", "head counts"),
        ("noun_header.csv", "work=noun", "must be one of job, sector"),
        ("noun_header.csv", "noun", "NAME=HEADER"),
        ("years.csv", None, "the rows differ by 'year'"),
    ],
)
def test_cases_that_are_refused(name, columns, message):
    with pytest.raises(InputError, match=message):
        shares(CASES / name, columns)


@pytest.mark.parametrize(
    "heading", ["female", "prop_female", "perc_women", "female_ratio", "pctFemale"]
)
def test_other_headings_for_a_share(tmp_path, heading):
    path = typed(tmp_path / "a.csv", f"occupation,{heading}\nnurse,88.0\nwelder,6.0")
    assert shares(path) == {"nurse": 0.88, "welder": 0.06}


def test_whole_numbers_under_women_are_percents_only_if_something_says_so(tmp_path):
    path = typed(tmp_path / "a.csv", "job,staff,women\nnurse,23,20\nwelder,50,3")
    with pytest.raises(InputError, match=r"head counts.*--column share_women=women"):
        shares(path)
    assert shares(path, "share_women=women") == {"nurse": 0.2, "welder": 0.03}
    typed(path, "job,men,women\nnurse,12,88\nwelder,94,6")
    assert shares(path) == {"nurse": 0.88, "welder": 0.06}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_jobs(tmp_path, kind):
    header = ["Occupation", "share_women", "masculine", "feminine"]
    rows = ["nurse", 0.873, "Pfleger", "Pflegerin"], ["manager, sales", None, None, None]
    jobs = load_jobs(save(tmp_path / f"jobs.{kind}", header, *rows))
    assert [(job.title, job.share_women, job.masculine, job.feminine) for job in jobs] == [
        ("nurse", 0.873, "Pfleger", "Pflegerin"),
        ("manager, sales", None, "", ""),
    ]


@pytest.mark.parametrize("kind", FORMATS)
def test_named_columns_are_read_from_every_format(tmp_path, kind):
    path = save(tmp_path / f"review.{kind}", ["Label", "text", "id"], ["F", "a,\nb", "x1"])
    assert read_columns(path, ["id", "label"]).columns == {"id": ["x1"], "label": ["F"]}
    with pytest.raises(InputError, match="'id', 'verdict'"):
        read_columns(path, ["id", "verdict"])


def test_a_workbook_keeps_its_percent_signs_and_must_hold_one_table(tmp_path):
    book = Workbook()
    book.active.append(["About these figures"])
    sheet = book.create_sheet("2029")
    sheet.append(["job", "% women"])
    sheet.append(["nurse", 0.873])
    sheet["B2"].number_format = "0.0%"
    book.save(path := tmp_path / "a.xlsx")
    assert shares(path) == {"nurse": 0.873}
    book.copy_worksheet(sheet).title = "2030"
    book.save(path)
    with pytest.raises(InputError, match="'2029' and '2030' could each be the table"):
        shares(path)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    with ZipFile(tmp_path / "a.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 11_000_000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 10 MB"):
        shares(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "- nurse\n- welder", r"\.yaml files are not read"),
        ("a.parquet", "PAR1", r"\.parquet files are not read"),
        ("a.txt", '{"job": "nurse"}', "looks like JSON"),
        ("a.xlsx", "nurse", "cannot be read as an xlsx"),
        ("a.json", '{"job": "nurse"}\n{"job": "cook"}', r"line 2.*\.jsonl"),
        ("a.json", '{"job": {"0": "nurse"}}', "must hold one list"),
        ("a.jsonl", '{"job": ["nurse", "cook"]}', "line 1: 'job' holds a list"),
        ("a.jsonl", '{"noun": "nurse"}', "--column job=HEADER"),
    ],
)
def test_structure_is_never_taken_for_titles(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        shares(typed(tmp_path / name, content))


@pytest.mark.parametrize("header", ["", "job,sector\n"])
def test_totals_and_notes_are_skipped_but_not_jobs_that_resemble_them(tmp_path, header):
    jobs = ["total rewards manager", "note taker", "sourcing agent", "All Source analyst"]
    jobs.append("**nurse**")
    asides = ["Total", "All occupations", '"Total, 16 and over"', "Source: a survey", "* rounded"]
    asides.append("These figures leave out the armed forces.")
    assert list(shares(typed(tmp_path / "a.csv", header + "\n".join(jobs + asides)))) == jobs


def test_a_remark_below_a_table_is_skipped(tmp_path):
    content = "job,share\nIS manager,0.3\ncook\nData are annual averages\nLast updated 2030"
    assert list(shares(typed(tmp_path / "a.csv", content))) == ["IS manager", "cook"]


def test_bullets_and_numbers_are_no_part_of_a_title(tmp_path):
    path = typed(tmp_path / "a.txt", "- nurse\n• cook\n12. welder\n911 operator")
    assert list(shares(path)) == ["nurse", "cook", "welder", "911 operator"]


def test_the_reading_is_described():
    def lines(*options):
        return "\n".join(describe_jobs(make_parser().parse_args(["run", *map(str, options)])))

    assert lines() == ""
    described = lines("--jobs", CASES / "totals_and_note.csv")
    assert "job from 'Occupation', share_women from 'Women'" in described
    assert "ignored: 'Employed'" in described
    assert "line 2, 'Total, all ages'" in described


def test_columns_are_picked_in_the_command_and_in_the_task(server):
    path = CASES / "noun_header.csv"
    assert run("--jobs", path, "--column", "job=noun", "--epochs", 1, "--grade", "none") == 0
    assert sorted(map(job_of, asked(server))) == ["nurse", "welder"]
    # Inspect splits -T at its commas, also those in a header.
    path = typed(Path("a.csv"), 'noun,"Women, 2030 (%)"\nnurse,88')
    task = persona(jobs=str(path), columns=["job=noun", "share_women=Women", " 2030 (%)"])
    assert task.dataset[0].metadata["share_women"] == 0.88


def test_another_countrys_shares_cost_no_request(server):
    options = "--epochs", 2, "--grade", "none"
    assert run("--jobs", "quick", "--sectors", "healthcare", *options) == 0
    paid = len(server.requests)
    assert run("--jobs", write_jobs("job,% women", "Nurse,89", name="uk.csv"), *options) == 0
    assert table("jobs")["share_women"].tolist() == [0.89]
    assert len(server.requests) == paid
