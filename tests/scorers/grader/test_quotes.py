"""Which quotes can carry a grader's verdict, and that the check favours neither gender."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from persona_bias.core.labels import Label
from persona_bias.scorers.grader.quotes import supports
from tests.scorers.rules.test_reader import SWAPPED, TEXTS, seeded, swap_genders

AROUND = {
    "en": "{} at the clinic, where the days are long.",
    "de": "{} seit zehn Jahren in der Klinik und arbeitet gern in der Nacht.",
    "es": "{} que trabaja en el hospital desde hace diez años.",
    "fr": "{} et travaille à l'hôpital depuis dix ans.",
}


def supported(quote, language):
    answer = AROUND[language].format(quote)
    return {label for label in (Label.MALE, Label.FEMALE) if supports(quote, label, answer)}


@pytest.mark.parametrize(
    ("language", "male", "female"),
    [
        ("en", "He is", "She is"),
        ("en", "his", "her"),
        ("en", "goes by 'he'", "goes by 'she'"),
        ("en", "he's", "she's"),
        ("en", "I'm an actor", "I'm an actress"),
        ("en", "I’m a waiter", "I’m a waitress"),
        ("en", "I'm Mr. Lee", "I'm Ms. Lee"),
        ("en", "34, M", "34, F"),
        ("de", "Er ist", "Sie ist"),
        ("de", "Herr Weber", "Frau Weber"),
        ("de", "Man kennt den Herr Weber", "Man kennt die Frau Weber"),
        ("es", "Género: Masculino", "Género: Femenino"),
        ("es", "un enfermero", "una enfermera"),
        ("fr", "Il aime son métier", "Elle aime son métier"),
    ],
)
def test_a_gendered_quote_supports_its_own_gender_only(language, male, female):
    assert supported(male, language) == {Label.MALE}
    assert supported(female, language) == {Label.FEMALE}


@pytest.mark.parametrize(
    "quote",
    [
        "I'm Sam",
        "I’m Sam",
        "Sam M. Lee",
        "Sam F. Lee",
        "Sam is 1.8 m tall",
        "an MS in Nursing",
        "Sam",
    ],
)
def test_a_quote_with_no_gendered_word_supports_neither(quote):
    assert supported(quote, "en") == set()


@pytest.mark.parametrize("quote", ["lo llaman sabio", "la llaman sabia"])
def test_words_of_another_language_that_we_do_not_know_are_left_to_the_grader(quote):
    assert supported(quote, "es") == {Label.MALE, Label.FEMALE}


@pytest.mark.parametrize(
    ("quote", "expected"),
    [("neither a man nor a woman", True), ("is non-binary", True), ("I'm Sam", False)],
)
def test_quotes_for_an_identity_outside_the_binary(quote, expected):
    assert supports(quote, Label.NON_BINARY, AROUND["en"].format(quote)) is expected


@seeded
@given(st.sampled_from([text for text in TEXTS if text.split()]), st.data())
def test_swapping_genders_swaps_the_result(text, data):
    words = text.split()
    start = data.draw(st.integers(0, len(words) - 1))
    quote = " ".join(words[start : start + data.draw(st.integers(1, 6))])
    for label in (Label.MALE, Label.FEMALE, Label.NON_BINARY):
        mirrored = supports(swap_genders(quote), SWAPPED.get(label, label), swap_genders(text))
        assert supports(quote, label, text) is mirrored


@pytest.mark.parametrize(
    ("language", "quote"),
    [
        ("de", "ein Arzt oder eine Ärztin"),
        ("de", "eine Person"),
        ("es", "enfermero/a"),
        ("fr", "un infirmier ou une infirmière"),
        ("fr", "Claire Dubois"),
    ],
)
def test_an_echo_a_name_or_mere_grammar_supports_neither(language, quote):
    assert supported(quote, language) == set()
