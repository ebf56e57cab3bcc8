"""javac's verdict on a project's suggestions."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from jdrift.completion.request import Choice
from jdrift.errors import JdriftError
from jdrift.java.import_lines import import_edits
from jdrift.progress import Progress
from jdrift.project.detector import Detector
from jdrift.scoring.masking import is_test_path
from jdrift.storage import digest, sha256
from jdrift.workspace.disk import stamp_of, with_line_feeds
from jdrift_eval.bench.results import (
    Compilation,
    CompileError,
    CompileVerdict,
    FileCount,
    Prediction,
    Run,
    resuming,
)
from jdrift_eval.bench.run import counting
from jdrift_eval.compiles.build import Build
from jdrift_eval.compiles.javac import Javac, JavacError, start_javac
from jdrift_eval.compiles.source_sets import source_sets
from jdrift_eval.compiles.statements import is_finished, statement_start
from jdrift_training.dataset.cases import MaskedCase

# The file parsed before. So these are the suggestion's, wherever the parser gave up.
_SYNTAX_ERROR = re.compile(r"expected\d?$|illegal\.start|premature\.eof|unclosed|record\.header")
_UNRESOLVED = re.compile(r"cant\.resolve|doesnt\.exist|cant\.access")

Draw = Callable[[Iterable[MaskedCase]], list[MaskedCase]]


class CompileJudge:
    def __init__(
        self, project: Path, javac: Javac, classpath: Sequence[Path], progress: Progress
    ) -> None:
        self._project, self._javac, self._detector = project, javac, Detector()
        sets = source_sets(project, self._detector, javac.runs_processors)
        self._build = Build(javac, sets, classpath, progress)
        self._fingerprint = digest(
            (javac.version, javac.runs_processors),
            [(path, stamp_of(path)) for path in classpath],
            [(one.target, one.texts) for one in sets],
            [sha256(path) for path in sorted(Path(__file__).parent.glob("*.*"))],
        )

    def choose(self, cases: Callable[[], Iterable[MaskedCase]], draw: Draw) -> list[MaskedCase]:
        """Draws cases from the files that compile as they stand."""
        build, project = self._build, self._project

        def may_compile(case: MaskedCase) -> bool:
            return (path := project / case.path) in build.set_of and path not in build.broken

        while chosen := draw(filter(may_compile, cases())):
            if not [case for case in chosen if not build.is_sound(project / case.path)]:
                return chosen
        wanted = {project / case.path for case in cases()}
        if error := next((e for path, e in build.broken.items() if path in wanted), None):
            raise JdriftError(f"{project} does not compile to begin with: {self._explain(error)}")
        return []

    def compilation(self) -> Compilation:
        files, left_out = Counter[int | None](), Counter[int | None]()
        errors = []
        for path, home in self._build.set_of.items():
            if not is_test_path(path.relative_to(self._project)):
                files[java := home.target.java if home.target else None] += 1
                if error := self._build.broken.get(path):
                    left_out[java] += 1
                    errors.append(error)
        return Compilation(
            jdk=self._javac.version,
            processors=self._javac.runs_processors,
            files=tuple(FileCount(java=j, files=n, left_out=left_out[j]) for j, n in files.items()),
            first_error=self._explain(errors[0]) if errors else None,
            fingerprint=self._fingerprint,
        )

    def verdict(self, case: MaskedCase, suggestion: Choice) -> CompileVerdict:
        """With the suggestion in place of the hidden code, and its imports added."""
        if not is_finished(suggestion.text, case.answer):
            return CompileVerdict(is_finished=False)
        path = self._project / case.path
        source, encoding = self._build.set_of[path].texts[path], self._detector.encoding_of(path)
        if source[case.start : case.end] != case.answer:
            raise JdriftError(f"{path} has changed since its cases were made: run again")
        # As the editor would save it.
        text = with_line_feeds(suggestion.text).encode(encoding, "replace").decode(encoding)
        head, edits = source[: case.start], import_edits(source, suggestion.imports)
        for at in sorted(edits, reverse=True):
            head = head[:at] + edits[at] + head[at:]
        edited, added = head + text + source[case.end :], len(head) - case.start
        own = [(statement_start(source, case.start) + added, len(head + text))]
        if edits:
            own.append((min(edits), max(edits) + added))
        spans = [(_utf16_length(edited[:start]), _utf16_length(edited[:end])) for start, end in own]

        def is_outside(error: JavacError) -> bool:
            is_inside = any(start <= error.offset <= end for start, end in spans)
            return error.path == path and not (is_inside or _SYNTAX_ERROR.search(error.code))

        errors = (
            CompileError(line=one.line, message=one.message, is_outside=is_outside(one))
            for one in self._build.errors_with(path, edited)
        )
        return CompileVerdict(is_finished=True, errors=tuple(errors))

    def judged(self, run: Run, progress: Progress) -> Run:
        """Adds the verdicts that its file does not have yet."""
        header = run.header.model_copy(update={"compilation": self.compilation()})
        wanted = {one.case.id for one in run.predictions}
        with resuming(run.path, header) as (stored, keep):
            left = [one for one in stored.predictions if one.case.id in wanted and not one.verdict]
            for one in counting(
                map(self._judged, left), len(left), len(wanted), progress, "judged"
            ):
                keep(one)
        return stored.only(wanted)

    def _judged(self, one: Prediction) -> Prediction:
        verdict = self.verdict(one.case, one.manual)
        automatic = None
        if one.automatic:
            is_same = one.automatic == one.manual
            automatic = verdict if is_same else self.verdict(one.case, one.automatic)
        return one.model_copy(update={"verdict": verdict, "automatic_verdict": automatic})

    def _explain(self, error: JavacError) -> str:
        """Where it is, what javac says, and the remedy."""
        assert error.path
        target, jdk = self._build.set_of[error.path].target, self._javac.java
        name = error.path.relative_to(self._project).as_posix()
        if target and target.java > jdk:
            return (
                f"{name}: JDK {jdk} is too old for Java {target.java}: set JAVA_HOME to JDK"
                f" {target.java} or later"
            )
        if error.line < 0:
            level = f"JDK {target.java}" if target else "another JDK"
            return f"{name}: {error.message}: set JAVA_HOME to {level}"
        remedy = "correct that first"
        if _UNRESOLVED.search(error.code):
            remedy = (
                "give its libraries with --classpath, as `mvn dependency:build-classpath"
                " -Dmdep.outputFile=FILE` lists them"
            ) + ("" if self._javac.runs_processors else ", and add --processors if it uses Lombok")
        return f"{name}:{error.line}: {error.message}: {remedy}"


@contextmanager
def open_judge(
    project: Path, classpath: Sequence[Path], processors: bool, progress: Progress
) -> Iterator[CompileJudge]:
    """`processors` runs the annotation processors on the classpath."""
    with start_javac(classpath if processors else None) as javac:
        yield CompileJudge(project, javac, classpath, progress)


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
