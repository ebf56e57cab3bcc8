"""What a prompt is told of the project, beyond the code at the cursor."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from heapq import nsmallest
from itertools import accumulate, islice, pairwise

from jdrift.completion.analysis import Analysis
from jdrift.index.similar import similar_statements
from jdrift.index.similar_windows import last_edited_window, most_similar_file, similar_windows
from jdrift.index.token_corpus import TokenCorpus
from jdrift.index.view import View
from jdrift.java import flags
from jdrift.java.comments import Comment, comment_spans
from jdrift.java.completions import PLACEHOLDER
from jdrift.java.layout import indent_at, without_block_comments
from jdrift.java.lexer import trailing_name
from jdrift.java.resolve.hierarchy import Ancestor, Hierarchy, Inherited, class_of, hierarchy_of
from jdrift.java.sites import Site
from jdrift.java.types import CONSTRUCTOR, Member
from jdrift.models.formats.chunks import code_of, file_chunks
from jdrift.models.formats.window import Context, without_licence

_SIMILAR = 8
_WITH_A_LEAD_IN = 4
_LONGEST_LEAD_IN = 40
# More windows than fit, so that a hurried key finds some that are prefilled.
_WINDOWS = 12
_FILE_WINDOWS = 5
# In characters above the cursor.
_IN_SIGHT, _SHORT_FILE = 400, 2500
_MEMBERS = 8
_COMMENTS = 5
# In characters.
_LOOKAHEAD, _SUBJECT, _LONGEST_COMMENT = 3000, 400, 900
_NEXT_LINE = re.compile(r"\n[^\n]{1,120}")
_OUTLINE = 20
_UNDER_TEST = 5
_TEST_WORD = re.compile(r"^Test(?=[A-Z])|(?:Tests?|IT)$")
_PACKAGE = re.compile(r"(?m)^package\s+([\w.]+)")


def gather_context(analysis: Analysis) -> Context:
    view, site = analysis.view, analysis.site
    outline = tuple(islice(_outline(analysis), _OUTLINE))
    if analysis.comment:
        return Context(outline, windows=tuple(_around_a_comment(site, analysis.comment)))
    numbers = islice(similar_statements(view, len(site.statement)), _SIMILAR)
    windows, similar_file = _retrieve(view.others, *_finished_lines(site))
    return Context(
        outline=outline,
        members=tuple(_receivers_members(analysis)),
        similar=tuple(_snippet(view, n, rank < _WITH_A_LEAD_IN) for rank, n in enumerate(numbers)),
        windows=windows,
        similar_file=similar_file,
    )


def _around_a_comment(site: Site, comment: Comment) -> Iterator[str]:
    """The code that the comment is about, and then the nearest block comments with their code.

    The file's own chunks have neither, since they end at the cursor and leave those comments out.
    """
    yield without_block_comments(comment.code_below[:_LOOKAHEAD])[:_SUBJECT].rstrip()
    above = without_licence(site.before.removesuffix(comment.above))
    text = above + comment.code_below
    blocks = (span for span in comment_spans(text) if text.startswith("/*", span[0]))
    for start, end in nsmallest(_COMMENTS, blocks, key=lambda span: abs(span[0] - len(above))):
        block = indent_at(text, start) + text[start:end][:_LONGEST_COMMENT]
        code = _NEXT_LINE.match(text, end)
        yield f"\n\n{block}{code[0] if code else ''}"


def _finished_lines(site: Site) -> tuple[str, str]:
    """The text above and below the line that is being typed, so that its keys change no window.

    A line that has just been finished counts as above, so the next line's windows are known early.
    """
    is_finished = not site.statement and site.line_before.strip()
    above = site.before.rstrip() if is_finished else site.before.rpartition("\n")[0]
    return above, "".join(site.after.partition("\n")[1:])


@lru_cache(maxsize=1)
def _retrieve(
    corpus: TokenCorpus, above: str, below: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The windows, and the start of the most similar file. It runs once for each line."""
    above = code_of(above)
    # The file's own windows are its KV chunks, which are prefilled already.
    own = list(file_chunks(above + without_block_comments(below)))
    spans = pairwise(accumulate(map(len, own), initial=0))
    far = [end < len(above) - _IN_SIGHT or start >= len(above) for start, end in spans]
    windows = last_edited_window(corpus) + similar_windows(corpus, above, own, far, _WINDOWS)
    start = most_similar_file(corpus, above, _FILE_WINDOWS) if len(above) < _SHORT_FILE else []
    return tuple(dict.fromkeys(windows)), tuple(start)


def own_classes(analysis: Analysis) -> Iterator[Hierarchy]:
    names = analysis.reader.files.own or analysis.reader.in_file("").types.names
    return map(hierarchy_of, names.classes_in_file())


def _snippet(view: View, number: int, leads_in: bool) -> str:
    """With the statement before it, the model can see when this one is due."""
    previous, start, end = view.statement_starts[[max(0, number - 1), number, number + 1]].tolist()
    spans = [(previous, start)] if leads_in and 1 < start - previous < _LONGEST_LEAD_IN else []
    lines = (view.lexicon.one_line(view.code, *span) for span in (*spans, (start, end)))
    return "\n".join(filter(None, lines))


def _outline(analysis: Analysis) -> Iterator[str]:
    """The file's fields, what a test has yet to call, and then the file's methods."""
    owners = [one.ancestors[0] for one in own_classes(analysis)]
    fields = (
        (one, name, one.declaration.fields)
        for one in owners
        for name in one.declaration.field_names
    )
    # A header that is being typed would be shown as it was repaired, and be copied so.
    site = analysis.site
    unfinished = [] if site.is_in_code else [one.keyword for one in site.brackets]
    methods = (
        (one, name, one.declaration.methods)
        for one in owners
        for name in one.declaration.method_names
        if name not in unfinished
    )
    yield from _declarations(fields)
    yield from _under_test(analysis)
    yield from _declarations(methods)


def _declarations(
    named: Iterable[tuple[Ancestor, str, Callable[[str], Iterable[Member]]]],
) -> Iterator[str]:
    for owner, name, members in named:
        if name != CONSTRUCTOR and not name.endswith(PLACEHOLDER):
            yield from (Inherited(member, owner).declaration for member in members(name))


def _under_test(analysis: Analysis) -> list[str]:
    classes = analysis.reader.classes
    path, is_test = classes.classpath.path, classes.classpath.source_set.is_test
    package = _PACKAGE.search(analysis.site.before)
    tested = path and is_test and package and _TEST_WORD.sub("", path.stem)
    if not (package and tested and class_of(type_ := classes.qualified(f"{package[1]}.{tested}"))):
        return []
    own, text = hierarchy_of(type_).ancestors[0], analysis.site.before + analysis.site.after
    names = (name for name in own.declaration.method_names if f".{name}(" not in text)
    members = (one for name in names for one in own.declaration.methods(name))
    usable = (one for one in members if not one.flags & flags.PRIVATE and one.name != CONSTRUCTOR)
    return [Inherited(one, own).declaration for one in islice(usable, _UNDER_TEST)]


def _receivers_members(analysis: Analysis) -> list[str]:
    """Those that fit, and then the most used, first. The model knows the JDK's."""
    found, view = analysis.at_cursor, analysis.view
    typed = trailing_name(analysis.site.before)
    members = {
        one.member.name: one
        for one in reversed(found.members)
        if one.member.name.startswith(typed) and one.owner.type.declaration
    }
    rarity = dict(zip(members, view.rarity(view.ids([*members])), strict=True))
    best = sorted(members, key=lambda name: (name not in found.fitting, rarity[name]))
    return [members[name].declaration for name in best[:_MEMBERS]]
