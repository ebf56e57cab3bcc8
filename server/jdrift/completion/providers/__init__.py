"""The step that proposes candidates. To add a provider, write its module and list it here.

The model's provider is not listed. It runs last, since it uses the others' candidates as drafts.
"""

import logging
from collections.abc import Callable, Iterable

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.providers.derived import derived_code
from jdrift.errors import kind_and_place

Provider = Callable[[Analysis], Iterable[Candidate]]

PROVIDERS: list[Provider] = [derived_code]

logger = logging.getLogger(__name__)


def propose(analysis: Analysis) -> list[Candidate]:
    """A provider that fails costs the user only its own candidates."""
    candidates = []
    for provider in PROVIDERS:
        try:
            candidates += list(provider(analysis))
        except Exception as error:
            logger.error("%s proposed nothing: %s", provider.__name__, kind_and_place(error))
    return candidates
