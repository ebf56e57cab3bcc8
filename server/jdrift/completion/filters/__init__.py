"""What happens to a model's text before anyone sees it, in order. Empty means no suggestion."""

from jdrift.completion.filters.following_code import drop_following_code
from jdrift.completion.filters.indentation import reindent
from jdrift.completion.filters.repetition import drop_repetition
from jdrift.completion.filters.spacing import restore_spacing
from jdrift.completion.filters.stray_jump import drop_stray_jump
from jdrift.java.sites import Site


def polish(text: str, site: Site, is_spaced: bool) -> str:
    if is_spaced:
        text = restore_spacing(text, site)
    text = drop_following_code(text, site)
    text = drop_repetition(text, site)
    text = drop_stray_jump(text, site)
    return reindent(text, site)
