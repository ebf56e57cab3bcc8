"""How much of a prompt is prefilled while the user waits, and how much in the background."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from jdrift.cancellation import CheckCancelled
from jdrift.completion.analysis import Analysis, analyse
from jdrift.completion.context import gather_context, own_classes
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.request import Request
from jdrift.inference.interface import KeepsChunks, Model
from jdrift.inference.kv_chunks import Tokens
from jdrift.java.insertion import ParseCache
from jdrift.models.adapters.adapter import Adapter
from jdrift.workspace.disk import with_line_feeds

# With a time budget of this much, a suggestion never depends on what has been prefilled.
_PATIENT_SECONDS = 1.0
_MOST_UNREAD_TOKENS = 256
# A key waits for at most so many tokens to be read.
_TOKENS_A_STEP, _TOKENS_BETWEEN_KEYS = 64, 24
# The rest is for what requests retrieve, which must not push the file out.
_SHARE_OF_CAPACITY = 0.85

Step = Callable[[CheckCancelled], object]


def without_waiting(decoder: ModelDecoder, request: Request) -> ModelDecoder:
    """For a hurried key, leaves out the windows that are not prefilled.

    If much of the file is not prefilled either, a brief prompt must do.
    """
    model = decoder.model
    is_hurried = request.automatic and request.seconds < _PATIENT_SECONDS
    if not (is_hurried and isinstance(model, KeepsChunks) and model.chunk_capacity):
        return decoder
    unread = partial(model.unread, adapter=decoder.adapter)

    def prefilled(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(one for one in texts if not unread(tuple(model.vocabulary.encode(one))))

    if deferred := tuple(filter(unread, decoder.root().query.windows)):
        whole = decoder.context()
        ready = replace(
            whole,
            windows=prefilled(whole.windows),
            similar_file=prefilled(whole.similar_file),
            deferred=deferred,
        )
        decoder = replace(decoder, context=lambda: ready, first=None)
    chunks, _ = decoder.root().query.prompt.split()
    if sum(map(unread, chunks)) > _MOST_UNREAD_TOKENS:
        brief = replace(decoder.context(), is_brief=True, deferred=deferred)
        decoder = replace(decoder, context=lambda: brief, first=None)
    return decoder


def prefill_chunks(
    model: Model, chunks: Iterable[Tokens], adapter: Adapter | None, check_cancelled: CheckCancelled
) -> None:
    """Prefills in very short steps, since the user is typing and the next key is near."""
    if isinstance(model, KeepsChunks) and model.chunk_capacity:
        for chunk in chunks:
            for step in _steps(model, chunk, adapter, _TOKENS_BETWEEN_KEYS):
                step(check_cancelled)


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
        yield from _steps(model, chunk, adapter, _TOKENS_A_STEP)


def _steps(model: KeepsChunks, chunk: Tokens, adapter: Adapter | None, size: int) -> Iterator[Step]:
    for start in range(len(chunk) - model.unread(chunk, adapter), len(chunk), size):
        yield partial(model.prefill_chunk, chunk[: start + size], adapter)


def _analysis_near(request: Request, parse_cache: ParseCache) -> Analysis | None:
    """At the cursor, or else at the end of the file: nothing is analysed in a text block."""
    whole = request.text.removesuffix("\n") + "\n"
    places = [request] * bool(request.offset) + [replace(request, text=whole, offset=len(whole))]
    found = (analyse(replace(one, automatic=False), parse_cache) for one in places)
    return next((one for one in found if isinstance(one, Analysis)), None)
