"""How new a prediction is, and how new the method around it. The guard is the judge."""

from jdrift.index.project_index import ProjectIndex
from jdrift.java.guard import Guard
from jdrift.java.idioms import BASELINE, Idiom, idioms_in
from jdrift.java.sites import find_site
from jdrift.workspace.disk import with_line_feeds
from jdrift_eval.bench.scratch import Question


class AgeJudge:
    """Has a guard of its own: this one reads the answers."""

    def __init__(self, project: ProjectIndex) -> None:
        self._classpath = project.classpath
        self._guard = Guard()
        self._last: tuple[str, list[Idiom]] = "", []

    def is_too_new(self, asked: Question, text: str) -> bool | None:
        if asked.target is None:
            return None
        site = find_site(asked.before, asked.after)
        return bool(
            self._guard.violations(
                site, with_line_feeds(text), asked.target, self._classpath(asked.path)
            )
        )

    def new_apis(self, asked: Question, answer: str) -> tuple[str, ...]:
        if asked.target is None or asked.target.java <= BASELINE:
            return ()
        text = asked.before + answer + asked.after
        if self._last[0] != text:  # a file's cases come together
            self._last = text, idioms_in(text, self._classpath(asked.path))
        start = len(asked.before) - len(asked.method_before)
        end = len(asked.before) + len(answer) + len(asked.method_after)
        inside = (one for one in self._last[1] if start <= one.start < end)
        return tuple(sorted({one.name for one in inside if one.is_api}))
