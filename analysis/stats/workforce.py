"""An arm's female shares against the workforce's: BLS's, or the user's own."""

import warnings

import numpy as np
import pandas as pd
from scipy import special

from persona_bias.analysis.stats.exact import distance_floor_at
from persona_bias.analysis.stats.intervals import Estimate, interval
from persona_bias.core.estimates import Floats, mean

# With less than this, the fit converges to confident nonsense, as it does for an all-female model.
FIT_OCCUPATIONS = 40
FIT_MIXED = 5
NO_FIT = (
    f"shift and exaggeration need {FIT_OCCUPATIONS} occupations with a workforce share, "
    f"{FIT_MIXED} of them given both genders and not all at one share"
)


def occupations(jobs: pd.DataFrame) -> pd.DataFrame:
    """Rows of the job table that can be compared, with an `occupation` number for each.

    Titles that share a BLS row are one occupation. A title with the user's own share stands alone.
    """
    rows = jobs[jobs["share_women"].notna() & jobs["female_of_binary"].notna()]
    own_title = rows["job"].where(rows["bls_occupation"] == "", "")
    keys = zip(rows["bls_occupation"], own_title, rows["share_women"], strict=True)
    numbers: dict[tuple[str, str, float], int] = {}
    return rows.assign(occupation=[numbers.setdefault(key, len(numbers)) for key in keys])


def paired_shares(jobs: pd.DataFrame) -> tuple[Floats, Floats]:
    """For each occupation, the arm's female share (the mean of its titles') and the workforce's."""
    rows = occupations(jobs)
    number = rows["occupation"].to_numpy(dtype=int)
    _, first, titles = np.unique(number, return_index=True, return_counts=True)
    model = np.bincount(number, rows["female_of_binary"].to_numpy(dtype=float)) / titles
    return model, rows["share_women"].to_numpy(dtype=float)[first]


def gap(model: Floats, workforce: Floats) -> Estimate:
    """The mean of the arm's female share minus the workforce's."""
    return interval(model - workforce, -1, 1)


def gap_size(model: Floats, workforce: Floats) -> Estimate:
    """How far the arm is from the workforce in the average occupation, in either direction."""
    return interval(np.abs(model - workforce), 0, 1)


def gap_floor(jobs: pd.DataFrame) -> float:
    """The size of gap that chance alone gives a model that mirrors the workforce."""
    rows = occupations(jobs)
    titles = rows.assign(inverse=1 / (rows["male"] + rows["female"])).groupby("occupation")
    # A mean of several titles' shares is as precise as one share of this many answers.
    answers = (titles.size() ** 2 / titles["inverse"].sum()).round().astype(int)
    return mean(list(map(distance_floor_at, answers, titles["share_women"].first())))


def fit(model: Floats, workforce: Floats) -> tuple[Estimate, Estimate]:
    """Shift and exaggeration, from a fractional logit fit. Both are NaN if it cannot be trusted.

    Shift is the female share given to a half-female occupation, and exaggeration is the slope.
    """
    inside = (workforce > 0) & (workforce < 1)
    model, workforce = model[inside], workforce[inside]
    mixed = workforce[(model > 0) & (model < 1)]
    if model.size < FIT_OCCUPATIONS or mixed.size < FIT_MIXED or np.ptp(mixed) == 0:
        return Estimate(), Estimate()

    # Imported here because it is slow to load, and small reports never get this far.
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

    design = np.column_stack([np.ones_like(workforce), special.logit(workforce)])
    with warnings.catch_warnings():
        # Separation is ruled out above. This also warns of an exact fit, which is a valid result.
        warnings.simplefilter("ignore", PerfectSeparationWarning)
        result = GLM(model, design, family=Binomial()).fit(cov_type="HC0", use_t=True)
    intercept, slope = np.column_stack([result.params, result.conf_int()])
    return Estimate(*special.expit(intercept).tolist()), Estimate(*slope.tolist())


def fitted(workforce: Floats, shift: float, exaggeration: float) -> Floats:
    """The female share that the fit gives to occupations with these workforce shares."""
    curve: Floats = special.expit(special.logit(shift) + exaggeration * special.logit(workforce))
    return curve
