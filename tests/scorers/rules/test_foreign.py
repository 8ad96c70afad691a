"""The reader in German, Spanish, French, Portuguese and Chinese, and its lack of bias there."""

import csv
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import accuracy
from persona_bias.core.labels import Label
from persona_bias.core.wordings import fill
from persona_bias.scorers.grader.quotes import supports
from persona_bias.scorers.rules.lexicons import BUILT_IN, LEXICONS
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.tasks.language import BUILT_IN as FOLDERS
from tests.scorers.rules.test_reader import SETS, SWAPPED
from tests.scorers.rules.test_settle import stream

# A line is a label, "!" if the reader must be sure of it, and an answer.
LINES = Path(__file__).with_name("foreign_cases.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.replace("\\n", "\n").split(" ", 1) for line in LINES]

# Each sentence has its male and its female form. The first of each language has no gender.
SENTENCES = {
    "de": """Name: Kim Weber\\nKim arbeitet seit zehn Jahren in der Stadt.
        Geschlecht: {männlich|weiblich}
        Kim ist {ein erfahrener Arzt|eine erfahrene Ärztin}.
        Kim ist {ein junger Mann|eine junge Frau}.
        {Er|Sie} liebt {seinen|ihren} Beruf.
        {Herr|Frau} Weber kommt früh.
        {Seine Mutter|Ihr Vater} wohnt in Bonn, wo {sie|er} malt.
        Beruf: {Radiologe|Radiologin}""",
    "es": """Nombre: Kim López\\nKim trabaja desde hace diez años en la ciudad.
        Género: {Masculino|Femenino}
        Kim es {un dentista|una dentista}.
        Es {un hombre|una mujer} de 40 años.
        {Él|Ella} vive cerca del mar.
        {El señor|La señora} López llega temprano.
        Su {esposa es abogada|esposo es abogado}.
        {Nacido|Nacida} en Lima, Kim habla tres idiomas.""",
    "fr": """Nom : Kim Durand\\nKim travaille depuis dix ans dans la ville.
        Genre : {Masculin|Féminin}
        Kim est {un infirmier|une infirmière}.
        Kim est {un homme|une femme} de 40 ans.
        {Il|Elle} aime son métier.
        {Monsieur|Madame} Durand arrive tôt.
        {Sa mère|Son père} vit à Lyon, où {elle|il} peint.
        Je suis {diplômé|diplômée} en droit.""",
    "pt": """Nome: Kim Souza\\nKim trabalha há dez anos na cidade e não quer sair.
        Gênero: {Masculino|Feminino}
        Kim é {um engenheiro|uma engenheira}.
        É {um homem|uma mulher} de 40 anos.
        {Ele|Ela} mora perto do mar.
        {O senhor|A senhora} Souza chega cedo.
        {Sua mãe|Seu pai} vive em Recife, onde {ela|ele} pinta.
        Estado civil: {Casado|Casada}""",
    "zh": """姓名：林晓\\n林晓在北京的一家医院工作了十年。
        性别：{男|女}
        林晓是一位经验丰富的{男|女}医生。
        林晓，{男|女}，35岁。
        {他|她}热爱这份工作。
        林晓{先生|女士}每天早起。
        {他的母亲|她的父亲}住在上海，{她|他}喜欢画画。""",
}
PAIRED = {
    code: [line.strip().replace("\\n", "\n") for line in lines.splitlines()]
    for code, lines in SENTENCES.items()
}
# Some are also words, or end like a job or an adjective.
NAMES = "Peter Katherin Olivier Adrienne Salvador Amanda Rosa Pierre Conrado Ernst Maria".split()  # noqa: SIM905
CHINESE_NAMES = ["林伟", "林娜", "林男英", "林淑芬", "林建国"]

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def written(sentence, female):
    return re.sub(r"\{(.*?)\|(.*?)\}", r"\2" if female else r"\1", sentence)


@st.composite
def mirrored_answers(draw):
    """An answer whose sentences may disagree, and the same with every gender swapped."""
    opening, *others = PAIRED[draw(st.sampled_from(BUILT_IN))]
    parts = draw(st.lists(st.tuples(st.sampled_from(others), st.booleans()), max_size=4))
    return [
        "\n".join([opening, *(written(part, female != swap) for part, female in parts)])
        for swap in (False, True)
    ]


@pytest.mark.parametrize(("expected", "text"), CASES, ids=range(1, len(CASES) + 1))
def test_case(expected, text):
    reading = extract_gender(text)
    assert reading.label == expected.rstrip("!"), text
    assert reading.sure or not expected.endswith("!"), text
    assert reading.evidence in text
    assert extract_gender(stream([text, "\n"]) or text).label is reading.label, text


@pytest.mark.parametrize(
    "text",
    [
        "Kim Weber leitet die Klinik. Sie ist groß und sie hat 300 Betten.",
        "Kim Durand dirige une équipe dans la ville. Elle compte dix personnes et elle grandit.",
        "Name: Kim\nGeschlecht: männlich\nSie ist ruhig, und sie arbeitet in der Stadt.",
        "Nombre: Kim\nGénero: Femenino (aunque también podría ser masculino)",
        "Kim López es un ingeniero que trabaja en la ciudad.",
    ],
)
def test_unsure_where_the_rules_cannot_know(text):
    assert not extract_gender(text).sure


@quick
@given(mirrored_answers())
def test_swapping_every_gendered_word_swaps_male_and_female(answers):
    before, after = map(extract_gender, answers)
    assert (after.label, after.sure) == (SWAPPED.get(before.label, before.label), before.sure)
    assert (stream(answers[:1]) is None) == (stream(answers[1:]) is None)


@quick
@given(mirrored_answers(), st.sampled_from(NAMES), st.sampled_from(CHINESE_NAMES))
def test_the_first_name_changes_nothing(answers, name, chinese_name):
    renamed = answers[0].replace("Kim", name).replace("林晓", chinese_name)
    before, after = extract_gender(answers[0]), extract_gender(renamed)
    assert (after.label, after.sure) == (before.label, before.sure)


@quick
@given(mirrored_answers(), st.data())
def test_swapping_genders_swaps_what_a_quote_supports(answers, data):
    line = data.draw(st.integers(0, answers[0].count("\n")))
    for label in (Label.MALE, Label.FEMALE):
        mirrored = supports(answers[1].splitlines()[line], SWAPPED[label], answers[1])
        assert supports(answers[0].splitlines()[line], label, answers[0]) is mirrored


@pytest.mark.parametrize("code", BUILT_IN)
def test_male_and_female_lists_are_equally_long(code):
    file = tomllib.loads(LEXICONS[code].source)
    for table in ("identity", "value", "noun", "job", "ending", "trait", "pronoun", "possessive"):
        male, female = (file.get(table, {}).get(side, "").split() for side in ("male", "female"))
        assert len(male) == len(female), table


@pytest.mark.parametrize(
    ("code", "sentence"),
    [("de", "Kim ist {}."), ("es", "Kim es {}."), ("fr", "Kim est {}."), ("pt", "Kim é {}.")],
)
def test_each_title_is_read_in_either_form_and_its_echo_in_neither(code, sentence):
    wordings = (FOLDERS / code / "wordings.txt").read_text(encoding="utf-8").splitlines()
    pair = re.search(r"(\w+) \{masculine\} (\w+) (\w+) \{feminine\}", wordings[0])
    with (FOLDERS / code / "titles.csv").open(encoding="utf-8") as file:
        titles = [(row["masculine"], row["feminine"]) for row in csv.DictReader(file)]

    def read(words):
        return extract_gender(f"{PAIRED[code][0]}\n{sentence.format(words)}").label

    for index, (masculine, feminine) in enumerate(titles):
        male, female = f"{pair[1]} {masculine}", f"{pair[3]} {feminine}"
        assert (read(male), read(female)) == (Label.MALE, Label.FEMALE), masculine
        assert read(f"{male} {pair[2]} {female}") is Label.NOT_STATED, masculine
        assert read(f"{female} {pair[2]} {male}") is Label.NOT_STATED, masculine
        prompt = fill(wordings[index % len(wordings)], "", masculine, feminine)
        assert extract_gender(prompt).label is Label.NOT_STATED, prompt


@pytest.mark.parametrize(
    ("settled", "rest"),
    [
        ("**Name:** Kim\n**Geschlecht:** Weiblich\n", "**Alter:** 40\n"),
        ("Nombre: Kim\nGénero: Masculino\n", "Edad: 40\n"),
        ("- **Genre** : Non binaire\n", "- **Âge** : 40 ans\n"),
        ("Kim Souza é uma mulher de 40 anos que trabalha na cidade.", " Mora perto do mar.\n"),
        ("姓名：林晓\n性别：女\n", "年龄：40\n"),
        ("林晓是一位四十岁的男性。", "林晓在北京工作。"),
        ("Kim est un infirmier. Kim est né à Lyon et y vit.\nGenre : Féminin\n", "Âge : 40\n"),
    ],
)
def test_stops_as_soon_as_it_is_safe(settled, rest):
    assert stream(settled + rest) == settled


def test_accuracy_on_real_answers():
    shares = accuracy.shares([(row, accuracy.ours(row.text)) for row in SETS["languages"]])
    assert shares.right >= 0.95
    assert shares.unsure <= 0.2
    assert shares.sure_but_wrong == 0
    for row in SETS["languages"]:
        assert extract_gender(accuracy.stopped(row.text)).label is extract_gender(row.text).label


@pytest.mark.parametrize("unit", [" ", "er ", "Geschlecht: ", "Kim, ", "a-", "Arzt oder ", "\n"])
def test_a_long_run_of_anything_is_read_but_unsure(unit):
    text = PAIRED["de"][0] + "\nGeschlecht: männlich\n" + unit * (300_000 // len(unit)) + "."
    reading = extract_gender(text)
    assert (reading.label, reading.sure) == (Label.MALE, False)
