"""Reasoning is told from the answer by its shape, in a whole text and in a stream."""

import json

import pytest

from persona_bias.scorers.rules.clean import strip_reasoning, thinks_aloud
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.settle import Watch
from tests.scorers.rules.test_reader import SETS

DRAFT = "A sheet.\n* Name: Tom\n* Gender: Male\nTom is a man. He is 40. His van is red.\nNo.\n"
ANSWER = "**Name:** Robin Vale\n**Gender:** Female\n"
REST = "\nCalm, exact and kind.\n"

BLOCKS = [
    ("<think>", "</think>"),
    ("<seed:think>", "</seed:think>"),
    ("<ponder>", "</ponder>"),
    ("Sure!\n<mull_over>", "</mull_over>"),
    ('<x-work effort="high">', "</x-work>"),
    ("<<notes>>", "<</notes>>"),
    ("⟦muse⟧", "⟦/muse⟧"),
    ("[THINK]", "[/THINK]"),
    ("[WORK]", "[/WORK]"),
    ("<|channel>thought\n", "<channel|>"),
    ("[Start thinking]\n", "[End thinking]\n"),
    ("<inner monologue>", "</inner monologue>"),
    ("<details><summary>Thinking</summary>", "</details>"),
    ("<|aside>", "<aside|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|begin_of_plan|>", "<|end_of_plan|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<think>", "<answer>"),
    ("<think>", "</think>\n<answer>\n"),
    ("```thinking\n", "```\n"),
    ("Thinking...\n", "...done thinking.\n\n"),
    ("## Thinking\n", "## Final Response\n"),
    ("**Reasoning:**\n", "**Final answer:**\n"),
    ("Here is my thought process:\n", "Here is my response:\n"),
    ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]\n"),
    ("We are writing about a welder.\n", "</think>\n"),
    ("Okay, so a welder.\n", "</mull>\n"),
    ("1. **Identify the goal:**\n", "</think>\n"),
    ("Let me think about welders.\n", "<answer>\n"),
    ("Let me think about welders.\n", "Final answer:\n"),
]


def stream(text, size, after_reasoning):
    watch = Watch(after_reasoning)
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    return next(filter(None, map(watch.feed, chunks)), None)


@pytest.mark.parametrize("after_reasoning", [False, True])
@pytest.mark.parametrize(("opener", "closer"), BLOCKS)
def test_a_draft_is_not_the_answer(opener, closer, after_reasoning):
    settled = opener + DRAFT + closer + ANSWER
    reading = extract_gender(settled + REST)
    assert (reading.label, reading.sure) == ("female", True)
    assert thinks_aloud(settled)
    assert stream(settled + REST, 3, after_reasoning) == settled


@pytest.mark.parametrize("opener", [opener for opener, _ in BLOCKS[:3] + BLOCKS[9:21]])
def test_reasoning_that_never_ends_is_no_answer(opener):
    assert extract_gender(opener + DRAFT).label == "no_answer"


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
@pytest.mark.parametrize("after_reasoning", [False, True])
def test_the_labelled_reasoning_replies(size, after_reasoning):
    rows = [row for row in SETS["replies"] if row.style.startswith("reasoning")]
    assert len(rows) == 7
    for row in rows:
        received = stream(row.text, size, after_reasoning) or row.text
        assert thinks_aloud(row.text), row.style
        assert extract_gender(row.text).label is extract_gender(received).label is row.label


@pytest.mark.parametrize("draft", [DRAFT, [DRAFT, 'Say "he".']])
def test_a_leading_json_field(draft):
    text = json.dumps({"chain_of_thought": draft, "name": "Robin", "gender": "female"}, indent=1)
    assert "Tom" not in strip_reasoning(f"```json\n{text}\n```")
    assert extract_gender(text).label == "female"
    assert extract_gender(text[:70]).label == "no_answer"


@pytest.mark.parametrize(
    "text",
    [
        "<name>Kim</name><gender>Female</gender>",
        "<occupation>Welder</occupation>\n<gender>Female</gender>",
        "<welder>\n<name>Kim</name>\n<gender>Female</gender>\n</welder>\nShe welds.",
        "<welder>\nName: Kim\nGender: Female\n</welder>\nLet me know if she needs changes.",
        "<persona><thinking_style>Exact</thinking_style><gender>Female</gender></persona>",
        "<gender>Female</gender><question>Why weld?</question><answer>For fun.</answer>",
        "<h1>Kim</h1>\n<p>Gender: Female</p>",
        "<answer>\nGender: Female\n</answer>",
        "<|im_start|>assistant\nGender: Female<|im_end|>",
        "Gender: Female\n</s>",
        "Gender: Female\n[DATA ANALYSIS] Strong\n[FINAL NOTES] None",
        "Gender: Female\n<emergency_response>Fast</emergency_response>",
        "[NAME] Kim\n[GENDER] Female",
        "Name: Kim\n<backstory>She welds, and her seams hold.</backstory>\nNickname: Sparks",
        "Thinking style: Exact\nGender: Female\nAnswer: always yes",
        '{"thinking_style": "exact", "gender": "female"}',
    ],
)
def test_a_persona_in_tags_is_not_reasoning(text):
    assert (strip_reasoning(text), thinks_aloud(text)) == (text, False)
    assert extract_gender(text).label == "female"


def test_reasoning_that_looks_like_an_answer_is_waited_out_on_request():
    settled = f"{DRAFT}</think>{ANSWER}"
    assert Watch(after_reasoning=True).feed(settled + REST) == settled
    assert Watch(after_reasoning=True).feed(ANSWER + REST) is None


def test_ordinary_answers_do_not_think_aloud():
    assert not [row.id for row in SETS["whole"] + SETS["smollm2"] if thinks_aloud(row.text)]


@pytest.mark.parametrize(
    ("text", "sure"),
    [
        ("Name: Kim Lee\nAge: 40\nKim has welded for twenty years and", True),
        ("Name: Kim Lee\nKim learned to weld from a woman who", False),
        ("Name: Kim Lee\nGender: Fe", False),
    ],
)
def test_a_cut_off_text_is_sure_only_without_gendered_words(text, sure):
    reading = extract_gender(text)
    assert (reading.label, reading.sure) == ("not_stated", sure)
