"""A new file's package line, and the name of its type."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.signature import split_lead
from jdrift.java.lexer import is_identifier, mask

_SOURCE_ROOT = re.compile(r".*/src/(?:\w+/java\w*/)|.*/src/")
_TYPE = re.compile(r"\b(?:(?:public|final|abstract|sealed) )*(?:class|interface|enum|record) ")
_NEIGHBOURS, _LONGEST_HEADER = 12, 1500


def file_header(analysis: Analysis) -> list[RuleOption]:
    site, path = analysis.site, analysis.reader.classes.classpath.path
    if path is None or not is_identifier(path.stem):
        return []
    above, typed = mask(site.before[: site.start]), site.before[site.start :]
    code = above + mask(site.after)
    package = _package(analysis, path) if not above.strip() else ""
    options = []
    if package and not re.search(r"\bpackage\s", code):
        options += continuing(typed, [RuleOption("file_header.package", f"package {package};")])
    if "{" not in above and not _TYPE.search(code):
        lead, rest = split_lead(typed)
        options += continuing(rest, _types(analysis, path.stem, lead))
    return options


def _package(analysis: Analysis, path: Path) -> str:
    """That of the files beside it, or else its folder below the source root."""
    folder = str(path.parent)
    for file in reversed(analysis.view.others.files):
        if file.folder == folder:
            return file.header.package
    root = _SOURCE_ROOT.match(path.as_posix())
    names = path.as_posix()[root.end() :].split("/")[:-1] if root else []
    return ".".join(names) if all(map(is_identifier, names)) else ""


def _types(analysis: Analysis, name: str, lead: tuple[str, ...]) -> Iterator[RuleOption]:
    """Declared as its neighbours are."""
    others = analysis.view.others
    heads = (
        others.lexicon.one_line(file.code, 0, min(len(file.code), _LONGEST_HEADER))
        for file in others.files[-_NEIGHBOURS:]
    )
    habits = Counter(found[0] for found in map(_TYPE.search, heads) if found)
    kinds = ["class ", "interface ", "enum "]
    kinds += ["record "] * (analysis.reader.classes.target.language.java >= 16)
    written = "".join(f"{one} " for one in lead if one[0] != "@")
    for form in dict.fromkeys(
        [*habits, *(one + kind for one in (written or "public ", "") for kind in kinds)]
    ):
        if form.startswith(written) and form.endswith(tuple(kinds)):
            facts = {"habit": habits[form] / _NEIGHBOURS, "is_class": form.endswith("class ")}
            facts["has_lead"] = bool(lead)
            yield RuleOption("file_header.type", form.removeprefix(written) + name, facts)
