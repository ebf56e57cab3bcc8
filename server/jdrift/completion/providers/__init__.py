"""The step that proposes candidates. To add a provider, write its module and list it here.

The model's provider is not listed. It runs last, since it uses the others' candidates as drafts.
"""

import logging
from collections.abc import Callable, Iterable

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.providers.derived import derived_code
from jdrift.completion.providers.format_arguments import format_arguments
from jdrift.completion.providers.javadoc import javadoc_tags
from jdrift.completion.providers.repeated_prose import repeated_prose
from jdrift.completion.providers.routes import declared_routes
from jdrift.completion.providers.strings import NAMING_CONVENTION, project_strings
from jdrift.errors import kind_and_place
from jdrift.java.sites import SiteKind

Provider = Callable[[Analysis], Iterable[Candidate]]

PROVIDERS: list[Provider] = [derived_code, format_arguments]
"""For a cursor in code."""
TEXT_PROVIDERS: dict[SiteKind, list[Provider]] = {
    SiteKind.STRING: [project_strings, declared_routes],
    SiteKind.COMMENT: [javadoc_tags, repeated_prose],
}

logger = logging.getLogger(__name__)


def propose(analysis: Analysis) -> list[Candidate]:
    """A provider that fails costs the user only its own candidates."""
    candidates = []
    for provider in TEXT_PROVIDERS.get(analysis.site.kind, PROVIDERS):
        try:
            candidates += list(provider(analysis))
        except Exception as error:
            logger.error("%s proposed nothing: %s", provider.__name__, kind_and_place(error))
    return candidates


def leave_nothing_to_the_model(candidates: Iterable[Candidate]) -> bool:
    """A model cannot see the name below an annotation, and confidently copies a neighbour's."""
    return any(one.rule == NAMING_CONVENTION for one in candidates)
