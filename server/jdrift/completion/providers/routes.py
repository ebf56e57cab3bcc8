"""Proposes a route that a controller declares, where a test or a client requests one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.text.literals import ProjectLiterals
from jdrift.completion.text.templates import name_parts
from jdrift.index.lexicon import BREAK
from jdrift.index.view import View
from jdrift.java.lexer import nesting
from jdrift.java.string_uses import StringUse

_VERBS = ("get", "post", "put", "patch", "delete")
# Spring's annotations, and then JAX-RS's, which give the path and the verb apart.
_VERB_OF = {f"{one.capitalize()}Mapping": one for one in _VERBS} | {"RequestMapping": ""}
_VERB_OF |= {one.upper(): one for one in _VERBS} | {"Path": ""}
_REQUEST = re.compile(rf"({'|'.join(_VERBS)})(?:For[A-Z]\w+)?|uri|exchange")
_CLIENT = re.compile(r"(?i)request|rest|client|mvc|^(?:when|given)$")
_TEST_WORD = re.compile(r"^Test(?=[A-Z])|(?:Integration)?(?:Tests?|IT)$")
_LONGEST_HEADER, _MOST_ANNOTATIONS = 200, 1000
# What each fact multiplies a route's odds by. They are set by hand.
_OWN_CONTROLLER, _WORD_OF_THE_TEST, _OTHER_VERB = 8.0, 3.0, 0.02
_ANY_ROUTE, _MOST_ROUTES = 0.85, 6


class DeclaredRoute(NamedTuple):
    path: str
    verb: str
    """Empty if it takes any."""
    handler: str
    controller: str


def declared_routes(analysis: Analysis) -> Iterator[Candidate]:
    site, typed = analysis.site, analysis.site.typed_string
    if not (site.brackets and _REQUEST.fullmatch(site.brackets[-1].keyword)):
        return
    here = ProjectLiterals(analysis.view).at_cursor
    if here.slot.position != "1" or not (typed.startswith("/") or _is_a_request(here)):
        return
    verb, path = _verb_asked(here), analysis.reader.classes.classpath.path
    tested = _TEST_WORD.sub("", path.stem) if path else ""
    header = site.enclosing_method()[0].partition("{")[0]
    test_words = set(name_parts(header)) if site.is_in_code else set()
    odds: dict[str, float] = {}
    for one in routes_in(analysis.view):
        if one.path.startswith(typed) and one.path != typed:
            shared = test_words & set(name_parts(f"{one.handler} {one.path}"))
            own = _OWN_CONTROLLER ** (one.controller == tested) * _WORD_OF_THE_TEST ** len(shared)
            is_other = bool(verb and one.verb and verb != one.verb)
            odds[one.path] = max(odds.get(one.path, 0), own * _OTHER_VERB**is_other)
    total = max(1, sum(odds.values()))
    for route in sorted(odds, key=lambda one: -odds[one])[:_MOST_ROUTES]:
        text = route.removeprefix(typed) + site.missing_quote
        yield Candidate.in_text("route", text, _ANY_ROUTE * odds[route] / total)


def routes_in(view: View) -> Iterator[DeclaredRoute]:
    """Each handler's path, behind that of its class. A path that is no literal is left out."""
    ids, others = view.code.ids, view.others
    places = view.places_of([one for one in view.ids([*_VERB_OF]) if one > 0])
    places = places[(ids[places - 1] == view.ids(["@"])[0]) & (places < view.file_start)]
    files = np.searchsorted(others.starts + 1, places, "right") - 1
    prefixes: dict[int, str | None] = {}
    done = 0
    for at, file in list(zip(places.tolist(), files.tolist(), strict=True))[-_MOST_ANNOTATIONS:]:
        if at < done:
            continue
        header = list(_header(view, at))
        done, (path, verb, name) = at + len(header), _mapping(header)
        if not {"class", "interface"}.isdisjoint(_outside_brackets(header)):
            prefixes[file] = path
        elif path is not None and (prefix := prefixes.get(file, "")) is not None:
            whole = "/" + "/".join(filter(None, (prefix.strip("/"), path.strip("/"))))
            yield DeclaredRoute(whole, verb, name, others.files[file].name)


def _is_a_request(use: StringUse) -> bool:
    """`get("▮")` asks for a route, and `map.get("▮")` does not."""
    if use.callee not in _VERBS:
        return True
    if not use.has_a_receiver:
        return "perform" in use.before[-4:] or use.before[-3:-2] in (["="], ["("])
    return any(map(_CLIENT.search, use.before[-6:-3]))


def _verb_asked(use: StringUse) -> str:
    """In `client.post().uri("▮")`, an earlier call has it."""
    found = (_REQUEST.fullmatch(word) for word in use.before[-8:][::-1])
    return next((one[1] for one in found if one and one[1]), "")


def _header(view: View, at: int) -> Iterator[str]:
    """The words from an annotation's name to the body of what it stands on."""
    depth = 0
    for number in view.code.ids[at : at + _LONGEST_HEADER].tolist():
        word = view.lexicon.word(number)
        if number == BREAK or (not depth and word in ("{", ";")):
            return
        depth += nesting(word)
        yield word


def _outside_brackets(header: list[str]) -> Iterator[str]:
    depth = 0
    for word in header:
        if not depth:
            yield word
        depth += nesting(word)


def _mapping(header: list[str]) -> tuple[str | None, str, str]:
    """The path, the verb and the method's name. The path is None where it is not a literal."""
    path: str | None = ""
    verb, name, words, depth = "", "", ["@", *header, ""], 0
    for at, word in enumerate(words[:-1]):
        depth += nesting(word)
        if word in _VERB_OF and (words[at - 1] == "@" or words[at - 2] == "RequestMethod"):
            verb = _VERB_OF[word] or verb
            path = _path_in(words[at + 2 :]) if words[at + 1] == "(" else path
        elif not depth and words[at + 1] == "(" and words[at - 1] != "@":
            name = word
    return path, verb, name


def _path_in(arguments: list[str]) -> str | None:
    """Reads `"/a")`, `path = "/a")` or `value = {"/a", "/b"})`."""
    words = [word for word in arguments[: [*arguments, ")"].index(")")] if word != "{"]
    if words[1:2] == ["="]:
        named = (at for at, word in enumerate(words) if word in ("value", "path"))
        words = words[next(named, len(words)) + 2 :]
    if not words:
        return ""
    return words[0][1:-1] if words[0][0] == '"' and words[1:2] != ["+"] else None
