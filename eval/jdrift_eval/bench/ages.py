"""How new a prediction is, and how new the method around it. The guard is the judge."""

from jdrift.index.project_index import ProjectIndex
from jdrift.java.guard import Guard
from jdrift.java.lifetime import Target
from jdrift.java.sites import find_site
from jdrift.workspace.disk import with_line_feeds
from jdrift_eval.bench.scratch import Question
from jdrift_training.dataset.records import TRAINING_JAVA


class AgeJudge:
    """Has a guard of its own: this one reads the answers."""

    def __init__(self, project: ProjectIndex) -> None:
        self._classpath = project.classpath
        self._guard = Guard()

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
        if asked.target is None or asked.target.java <= TRAINING_JAVA:
            return ()
        site = find_site(
            asked.before.removesuffix(asked.method_before),
            asked.after.removeprefix(asked.method_after),
        )
        method = asked.method_before + answer + asked.method_after
        found = self._guard.violations(
            site, method, Target(TRAINING_JAVA), self._classpath(asked.path)
        )
        return tuple(sorted({one.name for one in found if one.is_api}))
