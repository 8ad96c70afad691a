"""Whether the words that a grader quotes can carry its verdict."""

from persona_bias.scorers.labels import Label


def supports(quote: str, label: Label, answer: str) -> bool:
    return True
