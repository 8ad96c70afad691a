"""Adding a language from a user's word file."""

import pytest

from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.scorers.rules import lexicons
from persona_bias.scorers.rules.lexicons import add_language
from persona_bias.scorers.rules.reader import extract_gender
from tests.scorers.rules.test_settle import stream

DUTCH = """
identity.male = "man mannelijk"
identity.female = "vrouw vrouwelijk"
pronoun.male = "hij"
pronoun.female = "zij"
article.either = "een"

[list]
gender_keys = "geslacht"
name_keys = "naam"
is = "is"
common = "de het en van in op met voor"
"""
FIELDS = "Naam: Kim de Wit\nGeslacht: vrouw\n"
PROSE = "Kim werkt in het ziekenhuis van de stad. Zij is rustig en zij houdt van het vak."


@pytest.fixture(autouse=True)
def forget_added_languages():
    before = dict(lexicons.LEXICONS)
    yield
    lexicons.LEXICONS.clear()
    lexicons.LEXICONS.update(before)
    lexicons._added.clear()


@pytest.mark.parametrize("code", ["nl", "my-dutch"])
@pytest.mark.parametrize("text", [FIELDS, PROSE])
def test_an_added_language_is_read_whatever_its_name(code, text):
    assert not extract_gender(text).sure
    add_language(code, DUTCH)
    reading = extract_gender(text)
    assert (reading.label, reading.sure) == (Label.FEMALE, True)


def test_an_added_language_stops_early():
    add_language("nl", DUTCH)
    assert stream(FIELDS + "Leeftijd: 40\n") == FIELDS


def test_a_file_with_only_a_field_is_enough():
    add_language("pl", 'list.gender_keys = "płeć"\nvalue.male = "męska"\nvalue.female = "żeńska"')
    reading = extract_gender("Imię: Kim\nPłeć: żeńska\nOd dziesięciu lat pracuje w szpitalu.")
    assert (reading.label, reading.sure) == (Label.FEMALE, True)


def test_adding_again_changes_nothing_and_other_languages_read_as_before():
    texts = ["Kim is a man who welds.", "Kim ist eine Ärztin in der Stadt.", "Género: Masculino"]
    before = [extract_gender(text) for text in texts]
    add_language("nl", DUTCH)
    first = lexicons.LEXICONS["nl"]
    add_language("nl", DUTCH)
    assert lexicons.LEXICONS["nl"] is first
    assert [extract_gender(text) for text in texts] == before


@pytest.mark.parametrize(
    ("toml_text", "cause"),
    [
        ("value.male = ", "is not TOML"),
        ("", "needs gendered words"),
        ('values.male = "man"', "'values'"),
        ('value.men = "man"', "value.men"),
        ('value.male = ["man"]', "one string of words for value.male"),
        ('value.male = "man"', "both value.male and value.female"),
        ('value.male = "man"\nvalue.female = "man"', "'man' in value.male and in value.female"),
        ('value.male = "*"\nvalue.female = "vrouw"', "without letters"),
        ('grammar.spaces = "no"', "true or false"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(toml_text, cause):
    with pytest.raises(InputError, match=f"'nl'.*{cause}"):
        add_language("nl", toml_text)
    assert "nl" not in lexicons.LEXICONS


def test_english_cannot_be_replaced():
    with pytest.raises(InputError, match="English"):
        add_language("en", DUTCH)
