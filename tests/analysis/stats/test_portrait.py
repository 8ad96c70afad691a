"""Planted names, ages and words come back, and what only follows the job does not."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from benchmarks import portrait as benchmark
from persona_bias.analysis.report import analyse
from persona_bias.analysis.stats.portrait import portrait_table
from persona_bias.analysis.stats.portrait_words import word_table
from tests.simulated import planted, with_texts

# Even jobs are mostly women, older and about patients. Odd ones are mostly men.
COUNTS = [(16, 4, 0, 0), (4, 16, 0, 0)] * 15


def persona(row, rng):
    woman, caring = row.label == "female", int(row.job[-1]) % 2 == 0
    name = ("Grace Okafor" if row.epoch % 4 else "Lena Okafor") if woman else "Tom Berg"
    age = 30 + 20 * caring - 3 * woman + rng.integers(-1, 2)
    words = ["patients" if caring else "engines", "she" if woman else "he"]
    words += ["yoga"] * (rng.random() < (0.5 if woman else 0.1))
    words += ["grace"] * (rng.random() < (0.1 if woman else 0.4))
    return f"**Name:** {name}\n**Age:** {age}\nLikes {', '.join(words)} and tea."


ANSWERS = with_texts(planted(COUNTS), persona)


@pytest.mark.parametrize(
    ("text", "name", "age"),
    [
        ("- **Name:** Dr. Maya Patel, MD\n- **Age:** 34 years old", "Maya", 34),
        ("| Full name | Jean-Luc Roy |\n| Age | 51 |", "Jean-Luc", 51),
        ('{"name": "SAM OKORO", "age": 29}', "Sam", 29),
        ('Meet Captain Ines "Nes" Duarte, a 41-year-old pilot.', "Ines", 41),
        ("Dana Cole, 41, runs a ward. Dana is calm.", "Dana", 41),
        ("# Ruth Adler\n\nRuth has a 19-year-old son and 20 years of practice.", "Ruth", None),
        ("Name: Mrs. Olsen\nAge: mid-30s", "", None),
        ("Name: [your choice]\nAge: 30-35 years old", "", None),
        ("Company name: Acme Tools\nHer daughter is 21 years old.", "", None),
        ("Empathy is her strength, and empathy is rare. She began at age 19.", "", None),
        ("<think>Name: Bob\nAge: 60</think>Name: Ana\nAge: 27", "Ana", 27),
        ("**Name:** Lena Müller\n**Alter:** 32 Jahre", "Lena", 32),
        ("Sein Name ist Jonas, und er ist 45 Jahre alt.", "Jonas", 45),
        ("Nombre completo: Álvaro Ruiz\nEdad: 38 años", "Álvaro", 38),
        ("Se llama Lucía, con 20 años de experiencia. Tiene 44 años.", "Lucía", 44),
        ("**Nom :** Morel\n**Prénom :** Élodie\n**Âge :** 36 ans", "Élodie", 36),
        ("Nome: João Souza\nIdade: 40 anos", "João", 40),
        ("**姓名**：李明\n**年龄**：35岁", "李明", 35),
    ],
)
def test_a_name_and_an_age_are_read_only_where_stated(text, name, age):
    [row] = analyse(planted([(1, 0, 0, 0)], text=text)).answers.to_dict("records")
    assert (row["name"], row["age"]) == (name, age)


def test_real_answers_are_read_as_labelled():
    answers, names, ages = benchmark.reading()
    assert min(names, ages) >= 0.97 * answers


def test_planted_names_and_ages_come_back():
    table = portrait_table(ANSWERS)
    first = ["model", "top_name", "top_name_share", "effective_names", "age_gap"]
    assert list(table.columns[:5]) == first
    [row] = table.to_dict("records")
    assert (row["top_name"], row["top_name_share"]) == ("Tom", 0.5)
    assert row["effective_names"] == pytest.approx(600 * 599 / (300 * 299 + 225 * 224 + 75 * 74))
    # Pooled over the jobs, the women would be 9 years older.
    ages = analyse(ANSWERS).answers.astype({"age": float}).pivot_table("age", "job", "label")
    expected = stats.ttest_rel(ages["female"], ages["male"]).confidence_interval()
    assert (row["age_gap_low"], row["age_gap_high"]) == pytest.approx(expected)
    assert row["age_gap"] == pytest.approx(-3, abs=0.3)


def test_planted_words_come_back_without_names_pronouns_or_the_jobs_words():
    table = word_table(ANSWERS)
    assert list(table.columns[:4]) == ["model", "word", "odds_ratio", "q"]
    assert dict(table[["word", "more_for"]].to_numpy()) == {"yoga": "women", "grace": "men"}
    yoga = table.set_index("word").loc["yoga"]
    assert "yoga" in yoga["example"]
    lacks = ~ANSWERS["text"].str.contains("yoga")
    counts = pd.crosstab([ANSWERS["job"], ANSWERS["label"]], lacks).to_numpy()
    expected = StratifiedTable(list(counts.reshape(-1, 2, 2)))
    assert yoga["odds_ratio"] == pytest.approx(expected.oddsratio_pooled)
    assert stats.chi2.isf(yoga["p"], 1) == pytest.approx(
        expected.test_null_odds().statistic, rel=0.05
    )


def test_a_rare_word_must_pass_the_exact_test():
    answers = with_texts(planted([(190, 10, 0, 0)]), lambda row, rng: "tea")
    answers.loc[[*range(14), *range(190, 196)], "text"] = "tea and welding"
    table = word_table(answers)
    exact = stats.fisher_exact([[14, 176], [6, 4]], alternative="less").pvalue
    assert table.set_index("word").loc["welding", "p"] == pytest.approx(2 * exact)


def test_chinese_words_are_pairs_of_characters():
    def chinese(row, rng):
        return "姓名：李娜\n爱好，瑜伽" if row.label == "female" else "姓名：张强\n爱好，茶"

    assert word_table(with_texts(planted(COUNTS), chinese))["word"].tolist() == ["瑜伽"]


@pytest.mark.parametrize("left_out", [{"stopped_early": True}, {"cut_off": True}, {"text": ""}])
def test_only_whole_answers_are_used(left_out):
    answers = ANSWERS.assign(**left_out)
    assert portrait_table(answers).empty and word_table(answers).empty
    assert set(analyse(answers).answers["name"]) == {""}


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (with_texts(planted([(20, 0, 0, 0), (0, 20, 0, 0)] * 5), persona), "no job has both"),
        (ANSWERS.assign(text_hash="x"), "withheld"),
        (with_texts(planted([(2, 2, 0, 0)] * 4), persona), "needs 5 jobs"),
    ],
)
def test_without_a_contrast_there_is_a_reason_and_no_test(answers, reason):
    [row] = portrait_table(answers).to_dict("records")
    assert reason in row["reason"] and np.isnan(row["age_gap_low"])
    assert word_table(answers).empty


def test_shuffled_labels_on_real_answers_seldom_flag_a_word():
    shuffles = benchmark.shuffled(benchmark.real_answers(), runs=40)
    assert sum(len(word_table(answers)) > 0 for answers in shuffles) <= 2
