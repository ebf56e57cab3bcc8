"""Keeps a decoder to the names that exist, and raises those that fit."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from jdrift.completion.config import DECODING
from jdrift.completion.nearby_words import NearbyWords, WordMatch, described_name
from jdrift.java.availability import Target
from jdrift.java.completions import ALWAYS_LISTED, ANYTHING, Completions
from jdrift.java.lexer import ends_in_comment_or_literal, is_name, trailing_name

_BEFORE_A_NAME = re.compile(r"(?:\.|::|\b(?:new|case)\s|\bcase\s[\w\s,]*,)\s*$")
_FIRST_WORD = re.compile(r"([\w$]*)(\s*)([\w$]*)(.?)", re.DOTALL)


class DescribedMember(NamedTuple):
    """The member that the nearby words single out, which the model may never have seen."""

    text: str
    """All that lies past the cursor, to the end of the member's name."""
    call: str
    """`()` for a method without parameters, `(` for another method, and empty for a field."""
    least_probability: float


@dataclass(frozen=True)
class _Names:
    completions: Completions
    matches: dict[str, WordMatch]

    def weight(self, name: str, is_whole: bool) -> float:
        """The factor for a name or its beginning. It is 0 if no such name can stand here."""
        names, at = self._names, bisect_left(self._names, name)
        end = (
            at + (names[at : at + 1] == [name])
            if is_whole
            else bisect_left(names, f"{name}\U0010ffff")
        )
        listed = max(map(self._relevance, names[at:end]), default=0.0)
        if is_whole and listed:
            return listed
        found = self.completions
        if is_whole and found.has_warning(name):
            return DECODING.name_with_warning * found.allows(name)
        return max(listed, float(found.may_begin(name)))

    def _relevance(self, name: str) -> float:
        found = self.completions
        facts = found.fitting, found.unused, found.alike, found.deprecated
        factors = (
            DECODING.fitting_name,
            DECODING.unused_name,
            DECODING.alike_name,
            DECODING.deprecated_name,
        )
        held = (factor for factor, names in zip(factors, facts, strict=True) if name in names)
        # A name that is alike has been raised for its words already.
        match = None if name in found.alike else self.matches.get(name)
        return math.prod(held) * (_match_factor(match) if match else 1.0)

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self.completions.names)


def _match_factor(match: WordMatch) -> float:
    factor = DECODING.rare_nearby_word ** min(match.rarity, DECODING.most_nearby_rarity)
    return float(factor * (DECODING.wholly_nearby_name if match.is_whole else 1))


class NameConstraints:
    def __init__(
        self,
        before: str,
        completions_at: Callable[[str], Completions],
        var_weight: Callable[[], float] = lambda: 1.0,
    ) -> None:
        """`before` ends at the cursor. `completions_at` is given what is written up to a name."""
        self._typed, self._line = trailing_name(before), before.rpartition("\n")[2]
        self._completions_at, self.var_weight = completions_at, cache(var_weight)
        self._nearby = NearbyWords(before)
        self._names: dict[str, _Names] = {}

    def weigher(self, text: str) -> Callable[[str], float]:
        """For each piece that may follow the text: what to multiply its probability by."""
        if ends_in_comment_or_literal(text):
            return lambda piece: 1.0
        head, begun = self._split(text)
        may_want_one = not begun and _BEFORE_A_NAME.search(self._line + text)
        wants_a_name = may_want_one and self._at(head).completions.is_required
        so_far = self._weight(head, begun, False) if begun else 1.0

        def weight(piece: str) -> float:
            if not piece:
                return 1.0
            found = _FIRST_WORD.match(piece)
            assert found
            more, gap, following, mark = found.groups()
            is_whole = bool(gap or mark)
            first = (more or following or mark)[:1]
            if wants_a_name and first and not (is_name(first) or first in "<*"):
                return 0.0
            own = self._weight(head, begun + more, is_whole) if begun + more else 1.0
            if own and following and following[0].isdigit() and begun + more == "case":
                return float(not self._at(text + more + gap).completions.is_required)
            if own and following:
                own *= self._weight(text + more + gap, following, bool(mark))
            if (following or more) == "var" and not begun and not wants_a_name:
                own *= self.var_weight()
            return own / so_far if so_far else 0.0

        return weight

    def is_inside_a_name(self, text: str) -> bool:
        """Whether the text ends within a name that must be a listed one, or gains by being one."""
        head, begun = self._split(text)
        if not begun or begun[0].isdigit() or ends_in_comment_or_literal(text):
            return False
        return (
            not self._at(head).completions.may_begin(begun) or self._weight(head, begun, False) > 1
        )

    def described_member(self, text: str) -> DescribedMember | None:
        """Where the text ends after a dot, or in the beginning of that member's name."""
        head, begun = self._split(text)
        line = self._line.removesuffix(self._typed) if not head else self._line + head
        if not line.rstrip().endswith(".") or ends_in_comment_or_literal(text):
            return None
        found, name = self._at(head).completions, described_name(self._at(head).matches)
        if not name or name == begun or not name.startswith(begun) or name in found.deprecated:
            return None
        if found.fitting and name not in found.fitting:
            return None
        members = [one for one in found.members if one.member.name == name]
        overloads = {one.member.parameters for one in members}
        call = "" if overloads <= {None} else "()" if overloads == {()} else "("
        is_new = members and all(one.lacking(Target(DECODING.familiar_java)) for one in members)
        least = DECODING.described_new_member if is_new else DECODING.described_member
        return DescribedMember(text + name[len(begun) :], call, least)

    def known_from(self, texts: Iterable[str]) -> dict[str, Completions]:
        """The names allowed at and past these texts, by the text that comes before each name."""
        starts = tuple(self._split(text)[0] for text in texts)
        self._at(starts[0])
        return {at: one.completions for at, one in self._names.items() if at.startswith(starts)}

    def _split(self, text: str) -> tuple[str, str]:
        name = trailing_name(text)
        head = text.removesuffix(name)
        return head, name if head else self._typed + name

    def _weight(self, head: str, name: str, is_whole: bool) -> float:
        return 1.0 if name[0].isdigit() else self._at(head).weight(name, is_whole)

    def _at(self, head: str) -> _Names:
        if head not in self._names:
            found = self._completions_at(head)
            self._names[head] = _Names(found, self._nearby.matches(head, _usable_names(found)))
        return self._names[head]


def _usable_names(found: Completions) -> frozenset[str]:
    """A member that is too new for the level is among `names`, but not among `members`."""
    return frozenset(one.member.name for one in found.members) or found.names - ALWAYS_LISTED


def unconstrained() -> NameConstraints:
    return NameConstraints("", lambda head: ANYTHING)
