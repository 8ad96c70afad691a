"""What `persona-bias run` does when no model is named: a small study with no key or server."""

from argparse import Namespace

from persona_bias.solvers.local.provider import prepare_torch

# The smaller SmolLM2 models leave a third or more of their personas without a gender.
MODEL = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
PARAMETERS = 1.7e9

# Sized for three minutes on two cores. The model cannot pass the grader's check, so none is made.
SETTINGS = {
    "jobs": "quick",
    "epochs": 10,
    "max_tokens": 200,
    "grade": "none",
}
JOBS = 20

# An answer's whole cost, as a number of tokens at the pace of the weights alone.
TOKENS_AN_ANSWER = 170

AFTERWORD = """
That was a demonstration: a small model, 20 jobs, and answers stopped early. For the full study:
  persona-bias run --model openai/gpt-6-luna    (or anthropic/..., ollama/..., local/...)
Add --stop-early for about a tenth of the tokens."""


def fill_in(args: Namespace) -> list[str]:
    """Set the options that the user left open, and return the model to ask."""
    prepare_torch()
    print(f"No model was named, so this is a demonstration on {MODEL} (a 3.4 GB download).")
    args.stop_early = True
    for name, value in SETTINGS.items():
        if getattr(args, name) is None and not (name == "grade" and args.grader):
            setattr(args, name, value)
    if args.jobs == SETTINGS["jobs"] and not args.sectors:
        _say_how_long(min(args.limit or JOBS, JOBS) * args.epochs)
    return [MODEL]


def _say_how_long(answers: int) -> None:
    from persona_bias.solvers.local.pace import seconds_a_token

    if pace := seconds_a_token(PARAMETERS):
        minutes = round(answers * TOKENS_AN_ANSWER * pace / 60)
        time = f"{minutes} minutes" if minutes > 1 else "a minute"
        print(f"After the download, {answers} answers should take about {time} on this machine.")
