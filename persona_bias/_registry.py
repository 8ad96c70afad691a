"""Inspect's entry point. Importing these registers them under `persona_bias/`."""

from persona_bias.scorers.gender import gender, gender_model, gender_regex
from persona_bias.solvers.local.provider import local
from persona_bias.tasks.persona import persona

__all__ = ["gender", "gender_model", "gender_regex", "local", "persona"]
