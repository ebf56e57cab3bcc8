"""How much of a file is prefilled while the user waits, and how much in the background."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from jdrift.cancellation import CheckCancelled
from jdrift.completion.analysis import Analysis, analyse
from jdrift.completion.context import gather_context, own_classes
from jdrift.completion.request import Request
from jdrift.inference.interface import KeepsChunks, Model
from jdrift.java.insertion import ParseCache
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.prompt import Query
from jdrift.workspace.disk import with_line_feeds

# With a time budget of this much, a suggestion never depends on what has been prefilled.
_PATIENT_SECONDS = 1.0
_MOST_UNREAD_TOKENS = 256
# A key waits for at most so many tokens to be read.
_TOKENS_A_STEP = 64
# The rest is for what requests retrieve, which must not push the file out.
_SHARE_OF_CAPACITY = 0.85

Step = Callable[[CheckCancelled], object]


def must_be_brief(model: Model, request: Request, query: Query, adapter: Adapter | None) -> bool:
    """Whether a key has come before the file was prefilled, so that a short prompt must do."""
    is_hurried = request.automatic and request.seconds < _PATIENT_SECONDS and not request.query
    if not (is_hurried and isinstance(model, KeepsChunks) and model.chunk_capacity):
        return False
    chunks, _ = query.prompt.split()
    return sum(model.unread(chunk, adapter) for chunk in chunks) > _MOST_UNREAD_TOKENS


def prefill_steps(
    model: Model,
    request: Request,
    adapter: Adapter | None,
    parse_cache: ParseCache,
    check_cancelled: CheckCancelled,
) -> Iterator[Step]:
    """Prefills from the cursor outwards, as far as there is room, and resolves the classes."""
    if not (analysis := _analysis_near(request, parse_cache)):
        return
    for hierarchy in own_classes(analysis):
        check_cancelled()
        _ = hierarchy.members  # their declarations keep what this resolves
    if not (isinstance(model, KeepsChunks) and model.chunk_capacity):
        return
    text = analysis.site.before + analysis.site.after
    cursor = len(with_line_feeds(request.text[: request.offset]))
    site = replace(analysis.site, before=text[:cursor], after=text[cursor:])
    room = _SHARE_OF_CAPACITY * model.chunk_capacity
    # With all of the context, so that what a search of the project needs is ready too.
    for chunk in model.format.chunks_to_prefill(site, gather_context(analysis)):
        check_cancelled()
        if (room := room - len(chunk)) < 0:
            return
        for start in range(len(chunk) - model.unread(chunk, adapter), len(chunk), _TOKENS_A_STEP):
            yield partial(model.prefill_chunk, chunk[: start + _TOKENS_A_STEP], adapter)


def _analysis_near(request: Request, parse_cache: ParseCache) -> Analysis | None:
    """At the cursor, or else at the end of the file: nothing is analysed in a comment."""
    whole = request.text.removesuffix("\n") + "\n"
    places = [request] * bool(request.offset) + [replace(request, text=whole, offset=len(whole))]
    found = (analyse(replace(one, automatic=False), parse_cache) for one in places)
    return next((one for one in found if isinstance(one, Analysis)), None)
