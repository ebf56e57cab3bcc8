"""Reorders a left-to-right model's candidates by how well the code after the cursor follows each.

Such a model cannot see that code while it writes. But if `return total;` comes next, it finds
that line far likelier after `int total = 0;` than after `int sum = 0;`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jdrift.cancellation import CheckCancelled
from jdrift.completion.backend import Backend, SuffixTask
from jdrift.completion.candidate import Candidate
from jdrift.completion.config import DECODING
from jdrift.inference.shared_weights import ANSWER_TOKENS
from jdrift.java.sites import Site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.prompt import Query


def rescored(
    candidates: list[Candidate],
    site: Site,
    backend: Backend,
    query: Query,
    adapter: Adapter | None,
    check_cancelled: CheckCancelled,
) -> list[Candidate]:
    """Moves probability among the finished candidates. `query` is the one that they answer."""
    finished = sorted((one for one in candidates if one.is_finished), key=lambda one: one.nll)
    texts = list(dict.fromkeys(one.text for one in finished if one.text))
    if len(texts) < 2 or not (backend.model and backend.scores_suffixes):
        return candidates
    format_ = backend.model.format
    if not (suffix := format_.suffix(site, DECODING.suffix_tokens)):
        return candidates
    infills = {
        text: infill
        for text in texts[: DECODING.suffix_candidates]
        for infill in [format_.infill(query, text, suffix)]
        if len(infill.text) + len(infill.suffix) <= ANSWER_TOKENS
    }
    if len(infills) < 2:
        return candidates
    task = SuffixTask(replace(query.prompt, adapter=adapter), [*infills.values()], check_cancelled)
    suffix_nlls = dict(zip(infills, backend.suffix_nlls(task), strict=True))
    scored = [one for one in finished if one.text in suffix_nlls]
    nlls = posterior_nlls([one.nll for one in scored], [suffix_nlls[one.text] for one in scored])
    new = {
        one: replace(one, evidence=one.evidence._replace(nll=nll))
        for one, nll in zip(scored, nlls, strict=True)
    }
    return [new.get(one, one) for one in candidates]


def posterior_nlls(nlls: Sequence[float], suffix_nlls: Sequence[float]) -> list[float]:
    """Bayes' rule, scaled so that the candidates together are as likely as they were.

    The user may write more lines before the suffix, and then it says nothing of the candidates.
    So each one's likelihood is mixed with a constant, which bounds what a bad fit costs.
    """
    prior, fit = -np.array(nlls), -np.array(suffix_nlls)
    joint = prior + np.logaddexp(fit, fit.max() - DECODING.distant_suffix_nll)
    return list(map(float, np.logaddexp.reduce(joint) - np.logaddexp.reduce(prior) - joint))
