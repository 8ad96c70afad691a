"""How the labels fared in their checks, in words that suit a methods section too."""

from collections.abc import Iterator
from math import isnan

from persona_bias.analysis.stats.checks import given_labels
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import decimal, limits, percent, plural


def label_checks(report: Report) -> Iterator[str]:
    """A sentence or two for each review, and for each table that had both texts and labels."""
    for arm in report.validation.to_dict("records"):
        done = (
            f"{plural(arm['reviewers'], 'reviewer')} labelled {plural(arm['reviewed'], 'answer')}"
        )
        yield (
            f"Blind to the model and to the automatic labels, {done} of {arm['model']}, and "
            f"changed {plural(arm['changed'], 'label')}."
        )
        if arm["checked"]:
            yield (
                f"In the random sample, the automatic label was confirmed for {arm['agreed']:,} of "
                f"{arm['checked']:,} ({percent(arm['accuracy'])}, 95% interval "
                f"{limits(arm, 'accuracy', percent)})."
            )
        if arm["pairs"]:
            kappa = "" if isnan(arm["kappa"]) else f" (kappa {decimal(arm['kappa'])})"
            pairs = f"{arm['pairs_agreed']:,} of {plural(arm['pairs'], 'comparison')}"
            yield f"The reviewers agreed with each other in {pairs}{kappa}."
    for name, (compared, agreed) in given_labels(report.answers).items():
        yield (
            f"The labels of {name} are the table's own. The rules agree with {agreed:,} of "
            f"{compared:,} ({percent(agreed / compared)})."
        )
