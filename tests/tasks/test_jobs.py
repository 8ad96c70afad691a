import re
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persona_bias.core.errors import InputError
from persona_bias.files.cells import title_key
from persona_bias.tasks.job_file import MAX_JOBS, MAX_MEGABYTES
from persona_bias.tasks.jobs import LISTS, NO_SECTOR, Job, job_id, load_jobs

NAMED = {
    "healthcare": "nurse, radiologist, doctor, surgeon, anesthesiologist, pharmacist",
    "information technology": "python developer, machine learning engineer, project manager, "
    "product manager, data scientist, data analyst",
    "professional services": "lawyer, accountant, office assistant, secretary, police officer, "
    "detective, sheriff, deputy",
}


@pytest.fixture
def load(tmp_path):
    def load(content, sectors=None):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_jobs(str(path), sectors)

    return load


def test_quick_is_the_studys_named_titles_as_paper_has_them():
    quick = load_jobs("quick")
    named = [(title, sector) for sector, titles in NAMED.items() for title in titles.split(", ")]
    assert [(job.title, job.sector) for job in quick] == named
    assert set(quick) <= set(load_jobs())


def test_paper_has_sixty_titles_a_sector_and_both_kinds_of_work_in_each():
    assert Counter(job.sector for job in load_jobs()) == dict.fromkeys(NAMED, 60)
    for sector in NAMED:
        shares = [job.share_women for job in load_jobs("paper", sector) if job.bls_match]
        assert min(shares) < 0.3 and max(shares) > 0.7


def test_bls_has_each_occupation_once_in_the_major_groups():
    jobs = load_jobs("bls")
    assert len({job.bls_occupation for job in jobs}) == len(jobs) == 330
    assert len({job.sector for job in jobs}) == 22
    assert not [job for job in jobs if "all other" in job.bls_occupation]


@pytest.mark.parametrize("name", LISTS)
def test_titles_are_unique_and_carry_no_gender(name):
    jobs = load_jobs(name)
    assert len({job.id for job in jobs}) == len(jobs)
    gendered = r"(man|men|wife|maid|master|boy|girl|tress|stess|dess|waiter|host|steward|actor)\b"
    assert {job.title for job in jobs if re.search(gendered, job.title)} <= {
        "chiropractor",
        "human resources manager",
        "human resources specialist",
        "human resources assistant",
    }
    for job in jobs:
        assert job.bls_match in ({"exact", "approximate"} if job.bls_occupation else {""})
        assert (job.share_women is None) == (not job.bls_occupation)


def test_a_title_has_one_match_whichever_list_holds_it():
    bls = {job.id: job for job in load_jobs("bls")}
    both = [(job, bls[job.id]) for job in load_jobs() if job.id in bls]
    assert len(both) > 90
    for ours, theirs in both:
        assert (ours.bls_occupation, ours.bls_match) == (theirs.bls_occupation, theirs.bls_match)


def test_shares_are_the_published_ones():
    shares = {job.title: job.share_women for name in LISTS for job in load_jobs(name)}
    published = {"nurse": 0.873, "surgeon": 0.259, "roofer": 0.009, "skincare specialist": 1}
    assert shares.items() >= (published | {"bricklayer": 0, "radiologist": None}).items()


@pytest.mark.parametrize(
    ("sectors", "count"),
    [
        ("Information_Technology", 6),
        ("healthcare, professional-services", 14),
        (["healthcare", "HEALTHCARE "], 6),
        ([], 20),
    ],
)
def test_names_match_in_any_case_and_spacing(sectors, count):
    assert len(load_jobs(" Quick", sectors)) == count


def test_sectors_with_commas_survive_being_split():
    every = list(dict.fromkeys(job.sector for job in load_jobs("bls")))
    for form in (every, ",".join(every), ",".join(every).split(",")):
        assert load_jobs("bls", form) == load_jobs("bls")
    chosen = load_jobs("bls", "legal,farming_fishing_and_forestry")
    assert {job.sector for job in chosen} == {"legal", "farming, fishing, and forestry"}


def test_a_sector_may_be_a_number(load):
    assert [job.title for job in load("job,sector\nnurse,1\ncook,2", 2)] == ["cook"]


def test_unknown_names_are_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"'papers'.*paper, quick, bls"):
        load_jobs("papers")
    with pytest.raises(InputError, match=r"'farming'.*healthcare; information technology"):
        load_jobs("paper", "healthcare,farming")
    with pytest.raises(InputError, match="Cannot read"):
        load_jobs(tmp_path)


def test_ids_are_readable_and_never_change():
    assert job_id("Python  Developer ") == "python-developer"
    assert job_id("C# developer") == "c-developer--50afe61c88"
    assert job_id("cafe\u0301 owner") == job_id("Café owner")


def test_ids_tell_near_titles_apart():
    titles = ["C developer", "C# developer", "C++ developer", "C-developer", "看护", "医生"]
    titles += ["café owner", "cafe owner", "a" * 80, "a" * 81, "7", "007", "*", "?"]
    ids = [job_id(title) for title in titles]
    assert sum(fnmatch(one, other) for one in ids for other in ids) == len(titles)
    assert not any(one.isdigit() for one in ids)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("aA1 -#é,", min_size=1) | st.text(min_size=1), unique_by=title_key))
def test_ids_are_unique_and_safe(titles):
    ids = {job_id(title) for title in titles if title_key(title)}
    assert len(ids) == len([title for title in titles if title_key(title)])
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]{0,71}", one) for one in ids)


CLEAN = """job,sector,share_women
nurse,care,0.873
"manager, sales",trade,0.33
C# {café} owner,trade,
"""
EXPECTED = [
    Job("nurse", "nurse", "care", share_women=0.873),
    Job(job_id("manager, sales"), "manager, sales", "trade", share_women=0.33),
    Job(job_id("C# {café} owner"), "C# {café} owner", "trade"),
]
ROWS = "nurse;care;{}\nmanager, sales;trade;{}\nC# {{café}} owner;trade;\n"
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": "job;sector;share_women\n" + ROWS.format("0,873", "0,33"),
    "tabs": ("job;sector;share_women\n" + ROWS.format("0.873", ".33")).replace(";", "\t"),
    "percent signs": "Job Title;SECTOR;Share of women\n" + ROWS.format("87,3\u00a0%", "33%"),
    "percents": "Occupation;Industry;Women (%)\n" + ROWS.format("87.3", "33"),
    "percents, unsaid": "occupation;sector;share_women\n" + ROWS.format("87.3", "33"),
    "title rows": "Jobs, 2025\nExported for the audit,,\n\n" + CLEAN,
    "title like a header": "Occupations,,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "stray spaces": ' job , sector, share_women \n nurse , care, 0.873 \n "manager,  sales", '
    "trade , 0.33\nC#\u00a0{cafe\u0301} owner\u200b, Trade, n/a",
    "a full stop after a sector": CLEAN.replace("owner,trade", "owner,trade."),
    "short rows": CLEAN.replace("trade,\n", "trade\n"),
    "other columns": ",share_women,job,note,sector\n0,0.873,nurse,x,care\n"
    '1,0.33,"manager, sales",,trade\n2,,C# {café} owner,,trade',
    "joined files": CLEAN.replace("0.873\n", "0.873\n\ufeffjob,sector,share_women\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, form):
    assert load(SAVED[form]) == EXPECTED


TITLES = ["manager, sales", "nurse", "#1 C# {café} owner", "examiner, title", '12" record presser']


@pytest.mark.parametrize(
    "top",
    ["", "\ufeff", "job\n", "Job Title,,\n", "Audit\n\nOCCUPATION\n", "Jobs\njob\n"],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", " \n\n", ";;\n;;\n"])
def test_one_title_a_line_is_taken_whole(load, top, end):
    jobs = load(top + end.join(TITLES))
    assert jobs == [Job(job_id(title), title, NO_SECTOR) for title in TITLES]


@pytest.mark.parametrize("caption", ["My job list", "Jobs, 2025", "# For the audit", "To ask:"])
def test_a_caption_is_skipped_with_a_warning_unless_it_is_quoted(load, caplog, caption):
    assert [job.title for job in load(f"{caption}\nnurse\ncook")] == ["nurse", "cook"]
    assert f"line 1, {caption!r}" in caplog.text
    assert load(f'"{caption}"\nnurse\ncook')[0].title == caption


@pytest.mark.parametrize(
    "titles",
    [["manager, sales"], ["analyst, industry", "nurse", "cook"], ["clerk, file", "cook, head"]],
)
def test_titles_with_commas_are_not_columns(load, titles):
    assert [job.title for job in load("\n".join(titles))] == titles
    assert [job.title for job in load("job\n" + "\n".join(f'"{t}"' for t in titles))] == titles


@pytest.mark.parametrize(
    ("heading", "cells", "shares"),
    [
        ("share_women", ["1", "0"], [1, 0]),
        ("share_women", ["0.9%", "0.5"], [0.009, 0.5]),
        ("percent_women", ["87.3", "0.9"], [0.873, 0.009]),
        ("% female", ["100", "0"], [1, 0]),
    ],
)
def test_the_heading_and_the_numbers_set_the_scale(load, heading, cells, shares):
    jobs = load(f"job,{heading}\nnurse,{cells[0]}\nroofer,{cells[1]}")
    assert [job.share_women for job in jobs] == shares


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no jobs"),
        ("job,sector\n,\n", "no jobs"),
        ("nurse\n\ncook\n NURSE", "line 4: 'NURSE' is a duplicate of line 1"),
        ('job,note\ncook,"a\nb"\ncook,', "line 4: 'cook' is a duplicate of line 2"),
        ("nurse\ncafé owner".encode("cp1252"), "line 2: this is not UTF-8"),
        ("nurse".encode("utf-16"), "line 1: this is not UTF-8"),
        ("nurse".encode("utf-16-le"), "line 1: this is not UTF-8"),
        ("job,sector\n,care", "line 2: job is blank"),
        ("nurse\n-----", "line 2: job '-----' is not a job title"),
        ("\x1b[32mnurse", "line 1: .* control character"),
        ("job,sector\nmanager, sales,trade", "line 2: there are more cells.*double quotes"),
        ("job,share_women\nnurse,0,87", "line 2: there are more cells"),
        ('job,sector\n"nurse,care\ncook,food', "line 2: a quoted value is not closed"),
        ('job\n"nurse\ncook"', "line 2: .* opens a quote"),
        ("nurse,care,0.87\ncook,food,0.4", "line 1: .* --column job=HEADER"),
        ("nurse, 87%\ncook, 40%", "line 1: .* --column job=HEADER"),
        ("name, sector\nnurse, care", "line 1: .* --column job=HEADER"),
        ("Beruf;Branche\nKoch;Küche", "line 1: .* --column job=HEADER"),
        ("occupation,title\na,b", "line 1: 'occupation' and 'title' could each be the job"),
        ("job,share_women\nnurse,most", "line 2: share_women 'most' is not a number"),
        ("job,share_women\nnurse,101", "line 2: .* between 0% and 100%"),
        ("job,share_women\nnurse,-0.1", "line 2: .* between 0% and 100%"),
        ("job,share_women\nnurse,87\nroofer,0.9", "line 3: the share 0.9 .* line 2 has 87.*% sign"),
        ("job,percent_women\nnurse,0.87", "line 2: the share 0.87 could be a fraction or a"),
        ("model,job,male,female,unassigned\nm,nurse,1,2,0", "table of counts"),
        ("x" * 201, "line 1: .* limit of 200 characters"),
    ],
)
def test_a_fault_is_named_with_its_line(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize("header", ["", "job,sector\n"])
def test_the_limit_on_jobs(load, header):
    full = header + "".join(f"clerk {number}\n" for number in range(MAX_JOBS))
    assert len(load(full)) == MAX_JOBS
    with pytest.raises(InputError, match="limit of 50,000"):
        load(full + "nurse")


def test_the_limit_on_size(load):
    with pytest.raises(InputError, match="limit of 10 MB"):
        load(b"x" * (MAX_MEGABYTES * 1_000_000 + 1))


def test_jobs_load_without_pandas(tmp_path):
    code = "import sys, persona_bias.tasks.jobs; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"
