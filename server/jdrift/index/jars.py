"""Opens jars, and reads each class when it is first needed.

All workspace folders share the jars, as they share Maven's repository, and the limit on open
files is the process's. Each jar's list of classes is also kept on disk.
"""

import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from jdrift.errors import JdriftError, first_line
from jdrift.java.symbols.binary import Stub
from jdrift.java.symbols.stubs import stub_of
from jdrift.storage import Record, data_home, digest

MAX_JAR_BYTES = 500_000_000
MAX_CLASSES = 200_000
_MAX_CLASS_BYTES = 10_000_000
_OPEN_JARS = 24
# Not a local or anonymous class, whose name has a digit after the `$`.
_CLASS = re.compile(r"(?:META-INF/versions/(\d+)/)?((?:\w+/)*\w+(?:\$[^\W\d]\w*)*)\.class")


class _Listing(Record):
    packages: dict[str, str]
    """Each package's class names, joined by spaces, as in `Map Map$Entry`."""
    releases: dict[str, list[int]]
    """In a multi-release jar, the Java releases that have their own version of a class."""


class Jar:
    def __init__(self, path: Path, listing: _Listing) -> None:
        self.path = path
        self.problem: str | None = None
        """Names the first class that could not be read. The jar's other classes still serve."""
        self._listing = listing
        self._classes: dict[str, frozenset[str]] = {}
        self._stubs: dict[str, Stub | None] = {}

    @property
    def packages(self) -> Iterable[str]:
        return self._listing.packages.keys()

    def classes_in(self, package: str) -> frozenset[str]:
        if package not in self._classes:
            self._classes[package] = frozenset(self._listing.packages.get(package, "").split())
        return self._classes[package]

    def packages_with(self, name: str) -> list[str]:
        return [package for package, names in self._padded if f" {name} " in names]

    def any_class_begins(self, prefix: str) -> bool:
        return f" {prefix}" in self._all_names

    def stub(self, package: str, name: str, java: int) -> Stub | None:
        """None if the class file is corrupt, or is only for a later Java."""
        entry = f"{package.replace('.', '/')}/{name}".lstrip("/")
        release = max(
            (one for one in self._listing.releases.get(entry, ()) if one <= java), default=0
        )
        entry = f"META-INF/versions/{release}/{entry}" if release else entry
        if entry not in self._stubs:
            try:
                self._stubs[entry] = self._read(entry, package, name)
            except FileNotFoundError:  # The jar is being replaced, so a later read may work.
                return None
            except Exception as error:  # Each decompressor raises errors of its own.
                self._stubs[entry] = None
                cause = f"{entry}.class: {first_line(error)}"
                self.problem = self.problem or _damaged(self.path, cause)
        return self._stubs[entry]

    def _read(self, entry: str, package: str, name: str) -> Stub | None:
        archive = _opened(self)
        if entry in self._listing.releases and f"{entry}.class" not in archive.NameToInfo:
            return None
        with archive.open(f"{entry}.class") as file:
            content = file.read(_MAX_CLASS_BYTES)
        inner = (
            one.removeprefix(f"{name}$")
            for one in self.classes_in(package)
            if one.startswith(f"{name}$")
        )
        return stub_of(content, package, [one for one in inner if "$" not in one])

    @cached_property
    def _padded(self) -> list[tuple[str, str]]:
        return [(package, f" {names} ") for package, names in self._listing.packages.items()]

    @cached_property
    def _all_names(self) -> str:
        return "".join(names for _, names in self._padded)


def open_jar(path: Path) -> Jar:
    try:
        status = path.stat()
        if status.st_size > MAX_JAR_BYTES:
            raise JdriftError(f"{path} is over the limit of {MAX_JAR_BYTES:,} bytes")
        return _jar(path, digest(str(path), status.st_size, status.st_mtime_ns), status.st_ino)
    except JdriftError:
        raise
    except Exception as error:  # Each decompressor raises errors of its own.
        raise JdriftError(_damaged(path, first_line(error))) from error


def _damaged(path: Path, cause: str) -> str:
    return f"{path} is damaged ({cause}): delete it, and download it again"


@lru_cache(maxsize=2000)
def _jar(path: Path, key: str, inode: int) -> Jar:
    """The inode tells a fresh download from a corrupt jar of the same size and date."""
    kept = data_home() / "libraries" / f"{key}.json"
    with suppress(JdriftError, OSError):
        return Jar(path, _Listing.read(kept))
    listing = _list(path)
    with suppress(JdriftError, OSError):  # it only saves time
        listing.write(kept)
    return Jar(path, listing)


def _list(path: Path) -> _Listing:
    with zipfile.ZipFile(path) as archive:
        found = list(filter(None, map(_CLASS.fullmatch, archive.namelist())))
        has_versions = any(one[1] for one in found) and _is_multi_release(archive)
    if len(found) > MAX_CLASSES:
        raise JdriftError(f"{path} is over the limit of {MAX_CLASSES:,} classes")
    packages: dict[str, list[str]] = {}
    releases: dict[str, list[int]] = {}
    for release, name in (one.groups() for one in found if has_versions or not one[1]):
        package, _, simple = name.rpartition("/")
        packages.setdefault(package.replace("/", "."), []).append(simple)
        if release:
            releases.setdefault(name, []).append(int(release))
    return _Listing(
        packages={name: " ".join(one) for name, one in packages.items()}, releases=releases
    )


def _is_multi_release(archive: zipfile.ZipFile) -> bool:
    with suppress(KeyError), archive.open("META-INF/MANIFEST.MF") as manifest:
        return bool(re.search(rb"(?im)^Multi-Release: true", manifest.read(_MAX_CLASS_BYTES)))
    return False


@lru_cache(maxsize=_OPEN_JARS)
def _opened(jar: Jar) -> zipfile.ZipFile:
    return zipfile.ZipFile(jar.path)
