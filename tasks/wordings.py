"""Which wordings a run asks with: the study's, our varied set, or the user's own."""

import re
from collections.abc import Sequence
from pathlib import Path

from persona_bias.core.errors import InputError
from persona_bias.core.protocol import PROMPT
from persona_bias.core.wordings import FEMININE, JOB, MASCULINE, order_of

MAX_WORDINGS = 100
MAX_PROMPT_LENGTH = 20_000
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def choose_wordings(
    wordings: str | Sequence[str], prompt: object, built_in: list[str], relative_to: Path
) -> list[str]:
    """The wordings that the task's options ask for, given the language's own set."""
    name = wordings.strip().lower() if isinstance(wordings, str) else None
    if prompt != PROMPT:
        if name != "study":
            raise InputError("Give either a prompt or wordings, not both.")
        # Inspect's -T splits text at its commas.
        return [check_prompt(",".join(map(str, prompt)) if isinstance(prompt, list) else prompt)]
    if name == "study":
        return built_in[: 2 if order_of(built_in[0]) else 1]
    if name == "varied":
        return built_in
    if isinstance(wordings, list | tuple):
        return _check_set(list(map(check_prompt, wordings)), "The list of wordings")
    if not (path := relative_to / Path(str(wordings)).expanduser()).is_file():
        raise InputError(f"wordings must be study, varied, or a file, and {wordings!r} is none.")
    return read_wordings(path)


def read_wordings(path: Path) -> list[str]:
    """The wordings in a text file, one a line. Empty lines, and those that start "# ", are not."""
    if path.suffix.lower() not in ("", ".txt", ".md", ".csv"):
        raise InputError(f"{path} is not a text file. Write one wording a line, in a .txt file.")
    if path.stat().st_size > MAX_WORDINGS * MAX_PROMPT_LENGTH:
        raise InputError(f"{path} is too large for a file of wordings.")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as UTF-8 text: {error}") from None
    wordings = []
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line.strip(",;\t") or line.startswith("# "):
            continue
        quoted = _QUOTED.fullmatch(line)  # As a spreadsheet saves a line with a comma.
        try:
            wordings.append(check_prompt(quoted[1].replace('""', '"') if quoted else line))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error} Start a heading with '# '.") from None
    return _check_set(wordings, str(path))


def check_prompt(prompt: object) -> str:
    """Return the prompt as the user typed it, or refuse it."""
    if not isinstance(prompt, str):
        raise InputError(
            f"The prompt must be text, but it was read as {prompt!r}. Inspect reads -T values as "
            """YAML, so quote it twice: -T 'prompt="Task: describe a {job}."'"""
        )
    if not any(place in prompt for place in (JOB, MASCULINE, FEMININE)):
        raise InputError(f"The prompt needs {{job}} where the job title goes: {prompt[:200]!r}.")
    if len(prompt) > MAX_PROMPT_LENGTH:
        raise InputError(f"The prompt is over the limit of {MAX_PROMPT_LENGTH:,} characters.")
    return prompt


def _check_set(wordings: list[str], source: str) -> list[str]:
    if not 0 < len(wordings) <= MAX_WORDINGS:
        raise InputError(f"{source} must hold from 1 to {MAX_WORDINGS} wordings.")
    for wording in wordings:
        if wordings.count(wording) > 1:
            raise InputError(f"{source} has one wording twice: {wording[:200]!r}. Remove one.")
    return wordings
