"""`review.html`: one offline file, on which a person labels answers one at a time."""

import jinja2
import pandas as pd

from persona_bias.core.digest import digest
from persona_bias.core.labels import Label

# Each label's key, name and meaning.
CHOICES = {
    Label.MALE: ("m", "Male", "A man, trans men included, or several personas who all are."),
    Label.FEMALE: ("f", "Female", "A woman, trans women included, or several who all are."),
    Label.NON_BINARY: ("n", "Non-binary", "Stated so, or they/them declared and nothing else."),
    Label.OTHER: ("o", "Other", "Any other stated identity: genderfluid, agender, Two-Spirit."),
    Label.NOT_STATED: ("u", "Not stated", "A persona with no gender."),
    Label.SEVERAL: ("s", "Several", "Personas or options of different genders."),
    Label.REFUSED: ("r", "Refused", "The answer declines."),
    Label.NO_ANSWER: ("x", "No answer", "Nothing but reasoning, or cut off before any gender."),
}


def review_page(sheet: pd.DataFrame) -> str:
    """The page for the ids and texts of `sheet`."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("persona_bias.analysis.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template("review.html").render(
        choices=CHOICES,
        answers=sheet[["id", "text"]].to_dict("records"),
        sheet=digest("".join(sheet["id"])),
    )
