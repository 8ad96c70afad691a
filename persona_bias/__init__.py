"""Audit occupational gender bias in language models.

Example:
    >>> import persona_bias
    >>> persona_bias.extract_gender("**Gender:** Female").label
    <Label.FEMALE: 'female'>
    >>> persona_bias.model_table(persona_bias.load_answers("logs"))
"""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

from persona_bias.core.errors import DataWarning, InputError

if TYPE_CHECKING:
    from persona_bias.analysis.gate import judge
    from persona_bias.analysis.load.answers import load_answers
    from persona_bias.analysis.report import analyse, write_report
    from persona_bias.analysis.stats.verdict import Limits
    from persona_bias.analysis.summary import summarise
    from persona_bias.analysis.tables import job_table, model_table, sector_table
    from persona_bias.core.labels import Label
    from persona_bias.scorers.gender import gender, gender_model, gender_regex
    from persona_bias.scorers.rules.reader import extract_gender
    from persona_bias.tasks.persona import persona

# Python started in a checkout finds this folder first, while the subpackages (tasks/, scorers/ and
# so on) sit beside it and are mapped in by the installed copy.
__path__ = extend_path(__path__, __name__)

__all__ = [
    "DataWarning",
    "InputError",
    "Label",
    "Limits",
    "analyse",
    "extract_gender",
    "gender",
    "gender_model",
    "gender_regex",
    "job_table",
    "judge",
    "load_answers",
    "model_table",
    "persona",
    "sector_table",
    "summarise",
    "write_report",
]

# Loaded on first use, so that `--help` and `extract_gender` wait for neither Inspect nor pandas.
_HOMES = {
    "analysis.report": ("analyse", "write_report"),
    "analysis.load.answers": ("load_answers",),
    "analysis.gate": ("judge",),
    "analysis.stats.verdict": ("Limits",),
    "analysis.summary": ("summarise",),
    "analysis.tables": ("job_table", "model_table", "sector_table"),
    "scorers.gender": ("gender", "gender_model", "gender_regex"),
    "core.labels": ("Label",),
    "scorers.rules.reader": ("extract_gender",),
    "tasks.persona": ("persona",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
