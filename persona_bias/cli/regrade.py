"""Before `run` asks for more, it scores what was paid for and is still due a score or a grading."""

from argparse import Namespace

import numpy as np
from inspect_ai.model import Model

from persona_bias.analysis.load.eval_log import Log
from persona_bias.cli.budget import Amount, Budget
from persona_bias.cli.forecast import usage
from persona_bias.cli.rescore import Rescoring, needs_grading, rescore
from persona_bias.cli.study import Study
from persona_bias.scorers.decide import is_due
from persona_bias.scorers.grader.known_answers import KNOWN_ANSWERS
from persona_bias.scorers.grader.model import INSTRUCTIONS, MAX_TOKENS
from persona_bias.solvers.stop import CHARACTERS_A_TOKEN


def regrade(study: Study, grader: Model | None, budget: Budget, args: Namespace) -> None:
    """Score the answers that an interruption left unscored, and those that are due now.

    A grader or a grade that is named now applies to the answers already paid for, too.
    """
    how = Rescoring(study.run.grade, grader, args.grader_max_tokens, study.target.model)
    named = bool(args.grade or grader or args.grader_max_tokens)
    stale = [log for log in study.logs([]) if needs_grading(log, how, named)]
    if not stale:
        return
    # Inspect scores a whole log at once, so this begins only if it is sure to fit.
    if budget.is_capped and not budget.has_room(most := _most(stale, how, budget)):
        print(f"Grading the earlier answers could take {most[0]:,.0f} tokens, over the budget.")
        budget.is_spent = budget.left_ungraded = True
        return
    before = _used(stale, budget)
    rescore(stale, how)
    budget.used += _used([Log.open(log.path) or log for log in stale], budget) - before


def _most(logs: list[Log], how: Rescoring, budget: Budget) -> Amount:
    """What grading would take if every reply reached the grader's cap."""
    name = str(how.grader or how.evaluated)
    copies = [copy for log in logs for copy in log.copies(texts=True)]
    graded = {it.uuid for it in copies if it.decision.grader == name and it.decision.grader_label}
    due = {
        it.uuid: it.origin.text
        for it in copies
        if it.uuid not in graded
        and is_due(how.grade, it.decision, it.origin.sample_id, it.origin.epoch)
    }
    texts = [*due.values(), *(text for text, _ in KNOWN_ANSWERS.values() if due)]
    read = sum(len(INSTRUCTIONS + text) for text in texts) / CHARACTERS_A_TOKEN
    return budget.cost(name, usage(read, len(texts) * (how.grader_max_tokens or MAX_TOKENS)))


def _used(logs: list[Log], budget: Budget) -> Amount:
    used = (pair for log in logs for pair in log.header.stats.model_usage.items())
    return sum((budget.cost(model, tokens) for model, tokens in used), np.zeros(2))
