"""`python -m persona_bias` is the `persona-bias` command."""

from persona_bias.cli import program

program()
