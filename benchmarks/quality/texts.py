"""The rules for strings and Javadoc, with no model: `python -m benchmarks.quality.texts FOLDER...`.

It hides real strings, format arguments and Javadoc tags, and asks the rules at a few keys of each.
Each project is judged with odds that were fitted on the others. `--fit` writes the shipped odds.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import typer

from jdrift.completion.analysis import Analysis, analyse
from jdrift.completion.derived.options import Odds, RuleOption
from jdrift.completion.providers.format_arguments import argument_options, placeholder_leads
from jdrift.completion.providers.javadoc import JavadocRules
from jdrift.completion.providers.routes import declared_routes
from jdrift.completion.providers.strings import by_convention, string_options
from jdrift.completion.request import Request
from jdrift.completion.text.literals import ProjectLiterals
from jdrift.completion.text.options import TEXT_ODDS_FILE, likeliest
from jdrift.index.project_index import ProjectIndex
from jdrift.java.insertion import ParseCache
from jdrift.java.javadoc import is_at_a_tag, tags_in
from jdrift.java.lexer import comments_and_literals, mask
from jdrift.java.sites import find_site
from jdrift_eval.typing.fit_rules import RuleChoice, fit

_LONGEST_FILE, _CASES_A_FILE = 40_000, 3
_LEAST_SHOWN = 0.4
_JAVADOC_LINE = re.compile(r"(?m)^[ \t]*\* (.+)$")


class HiddenText(NamedTuple):
    kind: str
    path: Path
    before: str
    text: str
    after: str


class RuleAnswer(NamedTuple):
    options: list[RuleOption]
    truth: str
    fixed: tuple[str, str] | None = None
    """A rule whose probability is set by hand, and its text."""


class AskedText(NamedTuple):
    kind: str
    length: int
    answers: list[RuleAnswer]
    """At each key that was tried, in order."""


def main(projects: list[Path], cases: int = 150, fit_: bool = typer.Option(False, "--fit")) -> None:
    asked = [list(_asked_in(folder.resolve(), cases)) for folder in projects]
    tally: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    hidden: Counter[str] = Counter()
    for own in asked:
        odds = _fitted([one for other in asked if other is not own for one in other])
        for one in own:
            hidden[one.kind] += one.length
            for rule, is_right, saved in _offers(one, odds):
                tally[one.kind, rule].update(offers=1, right=is_right, saved=saved)
    print("| text | rule | offers | right | characters saved |\n|---|---|---|---|---|")
    for (kind, rule), sums in sorted(tally.items()):
        precision, share = sums["right"] / sums["offers"], sums["saved"] / hidden[kind]
        print(f"| {kind} | `{rule}` | {sums['offers']} | {precision:.0%} | {share:.1%} |")
    print(dict(Counter(one.kind for own in asked for one in own)))
    if fit_:
        odds = _fitted([one for own in asked for one in own])
        TEXT_ODDS_FILE.write_text(json.dumps(odds, indent=1, sort_keys=True) + "\n", "utf-8")


def _fitted(asked: list[AskedText]) -> Odds:
    answers = (one for text in asked for one in text.answers if one.options)
    return fit([RuleChoice(one.options, _right(one)) for one in answers])


def _right(answer: RuleAnswer) -> int | None:
    return next((at for at, one in enumerate(answer.options) if one.text == answer.truth), None)


def _offers(asked: AskedText, odds: Odds) -> Iterator[tuple[str, bool, int]]:
    """Each new offer until one is right, and what it saves. Accepting costs a key."""
    seen = set()
    for options, truth, fixed in asked.answers:
        likely = (one for one, chance in likeliest(options, odds) if chance >= _LEAST_SHOWN)
        if offer := fixed or next(((one.kind, one.text) for one in likely), None):
            rule, text = offer
            if text == truth:
                yield rule, True, len(text) - 1
                return
            if (key := len(text) - len(truth), text[-1]) not in seen:
                seen.add(key)
                yield rule, False, 0


def _asked_in(folder: Path, cases: int) -> Iterator[AskedText]:
    (project := ProjectIndex(folder, waits=False)).refresh()
    chance, paths, parse_cache = random.Random(0), project.paths(), ParseCache()
    chance.shuffle(paths)
    taken: Counter[str] = Counter()

    def at(case: HiddenText, typed: str) -> Analysis | None:
        before = case.before + typed
        request = Request(before + case.after, len(before), True, None, case.path, project)
        return found if isinstance(found := analyse(request, parse_cache), Analysis) else None

    for path in paths:
        text = project.workspace.read(path) or ""
        for kind, spans in _spans(text).items() if len(text) < _LONGEST_FILE else ():
            for start, end in chance.sample(spans, min(len(spans), _CASES_A_FILE)):
                taken[kind] += 1
                if taken[kind] > cases:
                    break
                case = HiddenText(
                    kind, path, text[:start], text[start:end], _after(kind, text, end)
                )
                keys = [0] if kind == "arguments" else [0, 1, 3, chance.randrange(4, 20)]
                places = ((at(case, case.text[:n]), case.text[n:]) for n in keys if case.text[n:])
                answers = [x for one, rest in places if one for x in _ASK[kind](one, rest)]
                if kind == "arguments":
                    yield from (AskedText(kind, len(one.truth), [one]) for one in answers)
                else:
                    yield AskedText(kind, len(case.text), answers)


def _spans(text: str) -> dict[str, list[tuple[int, int]]]:
    """What may be hidden, by kind. Prose is there to count the tags offered in its place."""
    spans, code = defaultdict[str, list[tuple[int, int]]](list), mask(text)
    for found in comments_and_literals(text):
        start, end = found.span()
        if found[0][0] == '"' and found[0][1] != '"':
            is_annotated = re.search(r"@\w+\([^()]*$", code[max(0, start - 100) : start])
            spans["annotations" if is_annotated else "strings"].append((start + 1, end - 1))
            if re.search(r"\{\}|%[sd]", found[0]) and (rest := re.match(r"(, .*)\);", text[end:])):
                spans["arguments"].append((end, end + rest.end(1)))
        for line in _JAVADOC_LINE.finditer(text, start, end) if found[0][:3] == "/**" else ():
            head = next((one.head for one in tags_in(line[1])), "")
            if head.startswith(("@param", "@return", "@throws")) and line[1].startswith(head):
                middle = line.start(1) + len(head)
                spans["tags"].append((line.start(1), middle))
                spans["descriptions"] += [(middle + 1, line.end(1))] * (middle + 1 < line.end(1))
            else:
                spans["prose"].append(line.span(1))
    return spans


def _after(kind: str, text: str, end: int) -> str:
    """What the editor holds after the cursor, where the comment or the method is not finished."""
    if kind in ("tags", "descriptions", "prose"):
        return "\n " + text[text.index("*/", end) :]
    quote = '"' * (kind != "arguments")
    site = find_site(text[: end + len(quote)], text[end + len(quote) :])
    closers = quote + ")" * len(site.brackets)
    if site.is_in_code and (rest := site.enclosing_method()[1]) != site.after:
        depth = mask(rest).count("}") - mask(rest).count("{")
        return closers + "\n}" * depth + site.after[len(rest) :]
    line, newline, below = site.after.partition("\n")
    return quote + ")" * max(0, mask(line).count(")") - mask(line).count("(")) + newline + below


def _ask_in_a_string(analysis: Analysis, truth: str) -> Iterator[RuleAnswer]:
    options = string_options(analysis, literals := ProjectLiterals(analysis.view))
    routes = (one.text for one in declared_routes(analysis) if one.probability >= _LEAST_SHOWN)
    fixed = ("route", next(routes, "")), by_convention(analysis, literals, options)
    yield RuleAnswer(options, truth, next((one for one in fixed if one[1]), None))


def _ask_for_arguments(analysis: Analysis, truth: str) -> Iterator[RuleAnswer]:
    arguments = truth.split(", ")[1:]
    for at, lead in enumerate(placeholder_leads(analysis.site)[: len(arguments)]):
        yield RuleAnswer(argument_options(analysis.site, lead, arguments[:at]), arguments[at])


def _ask_in_javadoc(analysis: Analysis, truth: str) -> Iterator[RuleAnswer]:
    """An option holds the whole tag or description, so what is typed is taken off it."""
    javadoc = analysis.comment
    assert javadoc
    if not is_at_a_tag(javadoc):
        return
    rules, typed = JavadocRules(analysis, javadoc), javadoc.typed
    head = rules.typed_head
    options = rules.description_options(head) if head else rules.tag_options()
    typed = typed[len(head) + 1 :] if head else typed
    yield RuleAnswer([one.continued(one.text.removeprefix(typed)) for one in options], truth)


_ASK = {
    "strings": _ask_in_a_string,
    "annotations": _ask_in_a_string,
    "arguments": _ask_for_arguments,
    **dict.fromkeys(("tags", "descriptions", "prose"), _ask_in_javadoc),
}

if __name__ == "__main__":
    typer.run(main)
