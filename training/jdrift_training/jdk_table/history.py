"""In which releases each class, supertype and member exists, from a JDK's ct.sym."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from jdrift.java.availability import LATEST_KNOWN, ApiAvailability
from jdrift.java.flags import PROTECTED, PUBLIC, SYNTHETIC
from jdrift.java.symbols.class_files import ClassFile, Declaration, read_class
from jdrift.java.symbols.signatures import dotted, supertypes_in

FIRST_RECORDED = 8
_API = re.compile(r"(java|javax|org|com/sun|jdk)/(?!.*\binternal/).*\.sig")


@dataclass
class ReleaseHistory:
    signature: str = ""
    """In its latest release."""
    flags: int = 0
    permitted: list[str] = field(default_factory=list)
    targets: list[str] | None = None
    releases: dict[int, bool] = field(default_factory=dict)
    """Whether it is a preview in each."""

    def add(self, releases: list[int], declaration: Declaration, signature: str) -> None:
        if max(releases) > max(self.releases, default=0):
            self.signature, self.flags = signature, declaration.flags
            self.permitted, self.targets = declaration.permitted, declaration.targets
        self.releases |= dict.fromkeys(releases, declaration.is_preview)

    def availability(self, oldest: int) -> ApiAvailability:
        """`oldest` dates what was there in the first recorded release."""
        last_preview = max((r for r, preview in self.releases.items() if preview), default=0)
        final = [release for release in self.releases if release > last_preview]
        first, last = min(self.releases), max(self.releases)
        return ApiAvailability(
            since=oldest if first == FIRST_RECORDED else min(final, default=None),
            preview_since=first if last_preview else None,
            removed=last + 1 if last < LATEST_KNOWN else None,
        )


@dataclass
class ClassHistory(ReleaseHistory):
    supertypes: dict[str, ReleaseHistory] = field(default_factory=dict)
    members: dict[tuple[str, str], ReleaseHistory] = field(default_factory=dict)
    """By name and, for a method, its parameters' descriptor."""


def read_history(ct_sym: Path) -> dict[str, ClassHistory]:
    classes: dict[str, ClassHistory] = {}
    with zipfile.ZipFile(ct_sym) as archive:
        for entry in archive.namelist():
            # As in "9AB/java.base/java/util/List.sig", with one base-36 digit per release.
            digits, _, path = entry.partition("/")
            if _API.fullmatch(path.partition("/")[2]):
                file = read_class(archive.read(entry))
                history = classes.setdefault(dotted(file.declaration.name), ClassHistory())
                _record(history, file, [int(digit, 36) for digit in digits])
    return {name: history for name, history in classes.items() if not re.search(r"\.\d", name)}


def _record(history: ClassHistory, file: ClassFile, releases: list[int]) -> None:
    own = file.declaration
    history.add(releases, own, own.signature)
    for parent in supertypes_in(own.signature):
        name = dotted(re.split("[<;]", parent)[0][1:])
        history.supertypes.setdefault(name, ReleaseHistory()).add(releases, own, parent)
    for member in file.members:
        if member.flags & (PUBLIC | PROTECTED) and not member.flags & SYNTHETIC:
            key = member.name, member.descriptor.rpartition(")")[0]
            history.members.setdefault(key, ReleaseHistory()).add(
                releases, member, member.signature
            )
