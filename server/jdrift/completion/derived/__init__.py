"""What the code around the cursor determines, so that no model has to guess it."""

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.file_header import file_header
from jdrift.completion.derived.matching import up_to_what_follows
from jdrift.completion.derived.options import Derived, Rule

__all__ = ["Derived", "Rule", "derive"]

_MOST = 8


def derive(analysis: Analysis) -> list[Derived]:
    """The likeliest first."""
    site = analysis.site
    found = [] if site.braces else file_header(analysis)
    cut = (one._replace(text=up_to_what_follows(one.text, site)) for one in found)
    return [one for one in cut if one.text][:_MOST]
