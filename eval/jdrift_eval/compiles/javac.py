"""The user's javac, in one JVM that stays up."""

import os
import shutil
import struct
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError
from jdrift.java.availability import Target
from jdrift.project.level import java_number

_SERVER = Path(__file__).with_name("JavacServer.java")
_MARK = "jdrift"
_MODULE = "judged"
_OPTIONS = (
    *("-nowarn", "-Xlint:none", "-g:none", "-implicit:none", "-Xmaxerrs", "1000000"),
    # Else an error of types would hide those of flow. JDK 8 has the second name.
    *("-XDshould-stop.ifError=FLOW", "-XDshouldStopPolicyIfError=FLOW"),
)


@dataclass(frozen=True)
class JavacError:
    """An error. Warnings are not kept."""

    path: Path | None
    """None if it is in none of the sources that were given."""
    message: str
    line: int = -1
    offset: int = -1
    """In UTF-16 units, as Java counts."""
    code: str = ""


@dataclass(frozen=True)
class NamedModule:
    """It reads the whole classpath, so that no library needs to be a module."""

    requires: Sequence[str]
    classes: Path
    """Its own."""


class Javac:
    def __init__(
        self, process: "subprocess.Popen[bytes]", folder: Path, processors: Sequence[Path] | None
    ) -> None:
        self._process = process
        self.folder = folder
        """Temporary, and the JVM's working folder."""
        self.runs_processors = processors is not None
        [[feature, self.version]] = self._ask([path.as_uri() for path in processors or ()])
        self.java = java_number(feature) or 0

    def compile(
        self,
        sources: Mapping[Path, str],
        target: Target | None,
        classpath: Sequence[Path],
        output: Path,
        module: NamedModule | None = None,
    ) -> list[JavacError]:
        """Without a target, at the JDK's own level."""
        (nothing := self.folder / "nothing").mkdir(exist_ok=True)
        output.mkdir(exist_ok=True)
        options = [
            *_OPTIONS,
            *self._level(target),
            *("-d", str(output), "-sourcepath", str(nothing)),
            *("-classpath", os.pathsep.join(map(str, classpath or [nothing]))),
            # A path asks for processing in every JDK. The server knows the real one.
            *(("-processorpath", str(nothing)) if self.runs_processors else ("-proc:none",)),
        ]
        paths: dict[str, Path] = {str(index): path for index, path in enumerate(sources)}
        files = [*chain.from_iterable((path.as_uri(), text) for path, text in sources.items())]
        if module:
            requires = "".join(f"requires {name};" for name in module.requires)
            files += (self.folder / "module-info.java").as_uri(), f"module {_MODULE} {{{requires}}}"
            options += "--patch-module", f"{_MODULE}={module.classes}"
            options += "--add-reads", f"{_MODULE}=ALL-UNNAMED"
        return [
            JavacError(paths.get(index), message, int(line), int(offset), code)
            for index, line, offset, code, message in self._ask(options, files)
        ]

    def _level(self, target: Target | None) -> list[str]:
        if target is None:
            return []
        if self.java == 8:  # it has no --release
            return ["-source", f"1.{target.java}", "-target", f"1.{target.java}"]
        return ["--release", str(target.java), *["--enable-preview"] * target.preview]

    def _ask(self, *lists: Sequence[str]) -> list[list[str]]:
        requests, replies = self._process.stdin, self._process.stdout
        lines: list[list[str]] = []
        assert requests and replies
        with suppress(OSError):  # it has ended
            requests.write(b"".join(map(_packed, lists)))
            requests.flush()
            for line in replies:
                mark, *fields = line.decode(errors="replace").removesuffix("\n").split("\t")
                if mark == _MARK and not fields:
                    return lines
                if mark == _MARK:
                    lines.append(fields)
        raise _failure((self.folder / "log").read_text(errors="replace"))


@contextmanager
def start_javac(processors: Sequence[Path] | None = None) -> Iterator[Javac]:
    """`processors` is where to look for annotation processors. With None, no code is run."""
    javac = _find_javac()
    with TemporaryDirectory(prefix="jdrift-") as name:
        folder = Path(name).resolve()
        command = [str(javac), "-proc:none", "-classpath", ".", "-d", ".", str(_SERVER)]
        built = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        if built.returncode:
            raise _failure(built.stderr)
        # JDK 8 keeps its compiler in tools.jar, and Lombok must find it there.
        own = os.pathsep.join([".", str(javac.parents[1] / "lib" / "tools.jar")])
        with (folder / "log").open("wb") as log:
            process = subprocess.Popen(
                [javac.with_stem("java"), "-Xss16m", "-classpath", own, _SERVER.stem],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        try:
            yield Javac(process, folder, processors)
        finally:
            process.kill()
            process.communicate()


def _find_javac() -> Path:
    """Where Maven and Gradle look."""
    home = os.environ.get("JAVA_HOME")
    if not (found := shutil.which("javac", path=Path(home, "bin") if home else None)):
        place = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise JdriftError(
            f"--metric compiles needs a JDK, and there is no javac {place}: install one, and set"
            " JAVA_HOME to its folder"
        )
    real = Path(found).resolve()
    return real if real.stem == "javac" else Path(found).absolute()  # a version manager's shim


def _packed(strings: Sequence[str]) -> bytes:
    encoded = (text.encode(errors="replace") for text in strings)
    return struct.pack(">i", len(strings)) + b"".join(
        struct.pack(">i", len(one)) + one for one in encoded
    )


def _failure(log: str) -> JdriftError:
    said = [line for line in log.splitlines() if line.strip() and not line[0].isspace()]
    return JdriftError(
        f"the JDK failed ({said[-1] if said else 'it gave no reason'}): set JAVA_HOME to a working"
        " JDK, 8 or later"
    )
