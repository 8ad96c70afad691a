"""A language is a folder of data: its wordings, its job titles, and words for the reader."""

from dataclasses import dataclass
from pathlib import Path

from persona_bias.core.errors import InputError
from persona_bias.core.records import Phrasing
from persona_bias.core.wordings import ENGLISH, JOB
from persona_bias.files import cells
from persona_bias.files.tabular import read_columns
from persona_bias.scorers.rules.lexicons import add_language
from persona_bias.tasks.jobs import Job
from persona_bias.tasks.wordings import read_wordings

BUILT_IN = Path(__file__).with_name("languages")


@dataclass(frozen=True)
class Language:
    """What it takes to ask in one language."""

    code: str
    wordings: list[str]  # The study's comes first, in each order if it has two.
    titles: dict[str, Phrasing]  # By the key of the English title.
    words: str  # A user's own words for the reader, as TOML.

    def phrasing(self, job: Job, wordings: list[str]) -> Phrasing:
        """The job's titles in this language. Those in the user's job file come before ours."""
        known = self.titles.get(cells.title_key(job.title), Phrasing())
        untranslated = self.code != ENGLISH and job.bls_occupation and not known.title
        found = Phrasing(
            title="" if untranslated else known.title or job.title,
            masculine=job.masculine or known.masculine,
            feminine=job.feminine or known.feminine,
        )
        if known.masculine and not known.title and any(JOB in wording for wording in wordings):
            raise InputError(
                f"Titles in {self.code} have two forms, so a wording needs {{masculine}} and "
                "{feminine} in place of {job}."
            )
        for place in ("job", "masculine", "feminine"):
            needed = any(f"{{{place}}}" in wording for wording in wordings)
            if needed and not getattr(found, "title" if place == "job" else place):
                raise InputError(
                    f"{job.title!r} has no title for {{{place}}} in {self.code}. Our titles cover "
                    "the paper and quick lists. In your own job file, write the titles in that "
                    "language, with `masculine` and `feminine` columns if they have two forms."
                )
        return found


def load_language(name: str, relative_to: Path) -> Language:
    """One of our languages by its code, or the user's own by its folder. The rules learn it."""
    ours = sorted(folder.name for folder in BUILT_IN.iterdir())
    is_ours = name.strip().lower() in ours
    folder = BUILT_IN / name.strip().lower() if is_ours else relative_to / Path(name).expanduser()
    if not (name and (folder / "wordings.txt").is_file()):
        raise InputError(
            f"There is no language {name!r}. Choose from {', '.join(ours)}, or give a folder that "
            "holds wordings.txt and titles.csv."
        )
    words, wordings = folder / "words.toml", read_wordings(folder / "wordings.txt")
    forms = ["title"] if JOB in wordings[0] else ["masculine", "feminine"]
    language = Language(
        code=folder.resolve().name,
        wordings=wordings,
        titles=_titles(folder / "titles.csv", forms),
        words=words.read_text(encoding="utf-8-sig") if words.is_file() else "",
    )
    if language.words:
        add_language(language.code, language.words)
    return language


def _titles(path: Path, forms: list[str]) -> dict[str, Phrasing]:
    if not path.exists():
        return {}
    table = read_columns(path, ["job", *forms])
    rows = zip(*(table.parse(form, cells.name) for form in forms), strict=True)
    titles = (Phrasing.among(dict(zip(forms, row, strict=True))) for row in rows)
    return dict(zip(table.parse("job", cells.title_key), titles, strict=True))
