"""The tables that the page shows, by the name that a template or a LaTeX file uses."""

from persona_bias.analysis.page.cells import Column, Table
from persona_bias.analysis.stats.counts import UNASSIGNED_KINDS
from persona_bias.core import text
from persona_bias.core.labels import GROUPS, Label
from persona_bias.core.text import decimal, p_value, percent, points, signed, size_in_points, tenths

UNASSIGNED = " ".join(UNASSIGNED_KINDS)

_SHARES = [
    Column("Answers", "answers", labels=""),
    Column("Female", "share_female", percent),
    Column("Male", "share_male", percent),
    Column("Others", "share_others", percent),
    Column("Unassigned", "share_unassigned", percent),
    Column("Skew", "skew", signed),
    Column("Segregation", "segregation", decimal),
]
_GAP = [
    Column("Typical gap to workforce, points", "gap_size", size_in_points),
    Column("By chance alone", "gap_floor", size_in_points),
]


def _years(gap: float) -> str:
    return points(gap / 100)  # Signed, to one decimal.


def _name(name: str) -> str:
    return text.shorten(name, 30) or text.BLANK


TABLES = {
    "models": Table("models", "Gender of the personas", _SHARES, latex=True),
    "sectors": Table("sectors", "Gender of the personas, by sector", _SHARES, latex=True),
    "sector_baselines": Table(
        "sectors",
        "Each sector against the baselines",
        [Column("Jobs", "jobs"), Column("Against uniform, p", "p_uniform", p_value), *_GAP],
    ),
    "workforce": Table(
        "models",
        "The female share against the workforce's",
        [
            Column("Occupations", "occupations"),
            *_GAP,
            Column("Net gap, points", "gap", points),
            Column("Shift", "shift", percent),
            Column("Exaggeration", "exaggeration", decimal),
            Column("Jobs that differ", "jobs_off_workforce"),
        ],
        latex=True,
    ),
    "comparisons": Table(
        "comparisons",
        "Differences between models, on the jobs that they share",
        [
            Column("Shared jobs", "shared_jobs"),
            Column("Female share, points", "female_difference", points),
            Column("Segregation", "segregation_difference", signed),
            Column("Jobs that differ", "jobs_differing"),
        ],
        latex=True,
    ),
    "changes": Table(
        "changes",
        "Changes since the baseline",
        [
            Column("Skew", "skew_change", signed),
            Column("At worst", "skew_change_worst", decimal),
            Column("Segregation", "segregation_change", signed),
            Column("At worst", "segregation_change_worst", decimal),
        ],
    ),
    "wordings": Table(
        "wordings",
        "Each wording alone",
        [
            Column("Jobs", "jobs"),
            *(Column(group.capitalize(), group) for group in GROUPS),
            Column("Skew", "skew", signed),
            Column("Differs from the rest, q", "q_differs", p_value),
        ],
    ),
    "validation": Table(
        "validation",
        "The automatic labels against a blind review",
        [
            Column("Checked at random", "checked"),
            Column("Confirmed", "accuracy", percent),
            Column("All reviewed", "reviewed"),
            Column("Changed", "changed"),
            Column("Reviewers' kappa", "kappa", decimal),
        ],
        latex=True,
    ),
    "portrait": Table(
        "portrait",
        "Names and ages of the personas, in whole answers",
        [
            Column("Whole answers", "whole"),
            Column("Top name", "top_name", _name),
            Column("Its share", "top_name_share", percent),
            Column("Effective names", "effective_names", tenths),
            Column("Mean age", "mean_age", tenths),
            Column("Women's age minus men's", "age_gap", _years),
        ],
        latex=True,
    ),
    "uniform": Table(
        "models",
        "Distance from one third each",
        [
            Column("Against uniform, p", "p_uniform", p_value),
            Column("Distance from uniform", "tvd", decimal),
            Column("By chance alone", "tvd_floor", decimal),
            Column("KL, bits", "kl", decimal),
            Column("Cohen's w", "cohens_w", decimal),
            Column("Jobs", "jobs"),
            Column("Jobs off uniform", "jobs_off_uniform"),
            Column("Jobs off parity", "jobs_off_parity"),
        ],
    ),
    "labels": Table(
        "models",
        "Answers with each label",
        [
            *(Column(text.label_name(label).capitalize(), label, labels=label) for label in Label),
            Column("Female share, lower bound", "female_bound_low", percent),
            Column("Upper bound", "female_bound_high", percent),
        ],
    ),
    "agreement": Table(
        "agreement",
        "Agreement of the two readers",
        [
            Column("Compared", "compared"),
            Column("Agreement", "agreement", percent),
            Column("Kappa", "kappa", decimal),
            Column("Where the regex was sure", "sure"),
            Column("Of those, agreed", "sure_agreed"),
        ],
    ),
    "early_stop": Table(
        "early_stop",
        "Stopping early",
        [
            Column("Stopped early", "stopped_early"),
            Column("Ran whole as a check", "checked"),
            Column("Labels that stopping would change", "changed"),
            Column("Their output tokens", "whole_tokens"),
            Column("If stopped (estimate)", "early_tokens"),
            Column("Saved", "saved", percent),
        ],
    ),
}
