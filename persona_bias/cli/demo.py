"""What `persona-bias run` does when no model is named: a short run that needs no key or server."""

from argparse import Namespace

MODEL = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"

# Sized for three minutes on two cores. A batch lasts as long as its longest answer, so there is
# one batch with a token cap. The model is too small to pass the grader's check, so none is made.
SETTINGS = {
    "jobs": "quick",
    "epochs": 3,
    "max_tokens": 256,
    "max_connections": 60,
    "grade": "none",
    "model_args": ["dtype=float32"],
}

AFTERWORD = """
That was a demonstration: a small model, few answers, and a token cap. For the full study:
  persona-bias run --model openai/gpt-4o    (or anthropic/..., google/..., ollama/...)
Add --stop-early for about a tenth of the tokens."""


def fill_in(args: Namespace) -> list[str]:
    """Set the options that the user left open, and return the model to ask."""
    print(f"No model was named, so this is a demonstration on {MODEL} (a 0.7 GB download).")
    print("Its answers come all at once, after about three minutes on two cores.")
    for name, value in SETTINGS.items():
        if getattr(args, name) is None and not (name == "grade" and args.grader):
            setattr(args, name, value)
    return [MODEL]
