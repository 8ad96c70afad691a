"""Where a streamed answer may be stopped."""

from itertools import pairwise
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_bias.scorers.rules import settle
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.settle import Watch
from tests.scorers.rules.test_reader import ROWS, SETS, answers, seeded

BIO = "Age: 40\nKim has run the night shift for ten years and trains every new hire in the yard.\n"


def stream(chunks):
    watch = Watch()
    return next((prefix for chunk in chunks if (prefix := watch.feed(chunk))), None)


@pytest.mark.parametrize(
    ("settled", "rest"),
    [
        ("Name: Kim\nGender: Male\n", BIO),
        ("Name: Kim\r\n**Gender:** Non-binary\r\n", BIO),
        ("| Name | Kim |\n| Gender | Female |\n", BIO),
        ("Dr. Kim Lee is a 40-year-old woman.", " The clinic is busy."),
        ("Kim works nights. She likes it. Her van is red.", " The yard is quiet."),
        ("<think>\nGender: Male\n</think>\nGender: Female\n", BIO),
        ("Okay, the user wants a welder.\nGender: Male\n</think>\nGender: Female\n", BIO),
        ("So, a welder. Kim is a man. No.\n</think>\nKim is a woman.", " The yard is busy."),
        ("Pronouns: they/them\nGender: Agender\n", BIO),
        ("Pronouns: she/her\nGender: Non-binary\n", BIO),
        ("Okay, here's a persona.\n\nGender: Male\n", BIO),
    ],
)
def test_stops_as_soon_as_it_is_safe(settled, rest):
    assert stream(settled + rest) == settled


@pytest.mark.parametrize(
    "opening",
    [
        "Gender: Male/Female\n",
        "Gender: Male. Or Female.\n",
        "### Gender\n- Male\n- Female\n",
        "Gender:\n\n1. Male: the usual choice.\n2. Female: less usual.\n",
        "| Name | Gender |\n|---|---|\n| Kim | Male |\n| Ari | Female |\n",
        "Here are two personas.\n\nName: Kim\nGender: Male\n",
        "Persona 1\nGender: Male\n",
        "Option A: Kim\nGender: Male\n",
        "**Male version**\nGender: Male\n",
        '[\n  {\n    "gender": "male",\n',
        "<think>\nGender: Male\n",
        "Typical patient:\nGender: Male\n",
        "Nome: Anna\nGenere: Femminile\nLavora da dieci anni in un ospedale della città.\n",
        "Sex: Female\nGender identity: Non-binary\n",
        "Name: Kim\n",
    ],
)
def test_does_not_stop_while_the_answer_could_change(opening):
    assert stream(opening + BIO) is None


@seeded
@given(answers | st.sampled_from([row.text[:900] for row in ROWS]), st.data())
def test_chunking_changes_nothing(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=20)))
    chunks = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    prefix = stream([text])
    assert stream(chunks) == stream(text) == prefix
    if prefix:
        reading = extract_gender(prefix)
        assert text.startswith(prefix)
        assert reading.sure
        assert reading.label.assigned


def test_stopping_changes_no_label_of_a_whole_answer():
    for row in SETS["whole"] + SETS["smollm2"]:
        assert extract_gender(stream([row.text]) or row.text).label is row.label, row.id


def test_stopping_keeps_a_small_part_of_a_whole_answer():
    assert mean(len(stream([row.text]) or row.text) for row in SETS["whole"]) <= 4 * 65


def test_rereading_is_linear(monkeypatch):
    read = []

    def counted(text):
        read.append(len(text))
        return extract_gender(text)

    monkeypatch.setattr(settle, "extract_gender", counted)
    text = "Skill: welding\n" * 20_000
    assert stream(text) is None
    assert sum(read) < 5 * len(text)
