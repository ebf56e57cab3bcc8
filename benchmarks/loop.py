"""The whole loop on one history of histories.tsv: alarm, training, gate, swap and recovery.

python -m benchmarks.loop MIRRORS AsamK/signal-cli

It is for a model that has no built-in adapters, such as SmolLM2-135M imported from a folder, in a
JDRIFT_HOME of its own. It resumes, and `jdrift monitor` then shows the chart.
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.baseline import unseen_history
from benchmarks.delays import histories, looks_at, model_in_use
from jdrift.errors import JdriftError
from jdrift.inference.router import Router
from jdrift.monitor import wording
from jdrift.monitor.compared_adapters import replaced_adapter
from jdrift.monitor.store import EventStore
from jdrift.monitor.verdicts import Finding, findings_of
from jdrift_eval.replay.commits import CommitScorer
from jdrift_eval.replay.run import fullest_windows

_COMMITS_BEFORE = 40
# On each side of the swap. The alarm comes sooner, but a chart needs them.
_IDIOMS = 50


def main(mirrors: Path, repository: str, minutes: float = 8, gate_cases: int = 150) -> None:
    [row] = histories([repository])
    model, store, old_java = model_in_use(), EventStore(), int(row["old_java"])
    router = Router(model)  # as in a server, it follows the registry with no restart
    revisions = f"{row['upgrade']}~{_COMMITS_BEFORE}..{row['commits'].partition('..')[2]}"
    history, scores = unseen_history(repository, revisions, mirrors), store.scores()
    commits = iter(history.commits[history.commits.index(scores[-1].commit) + 1 if scores else 0 :])

    def is_alarm(finding: Finding) -> bool:
        return bool(finding.remedy) and finding.setup.java > old_java

    with TemporaryDirectory(prefix="jdrift-") as scratch:
        scorer = CommitScorer(history, model, router, store, Path(scratch).resolve())

        def write_until(is_done: Callable[[Finding], object]) -> Finding:
            while not ((found := findings_of(scores)) and is_done(found[-1])):
                if not (commit := next(commits, None)):
                    raise JdriftError(f"the history ends with: {wording.summary(found[-1])}")
                for window in fullest_windows(scorer, commit):
                    route = router.route(window.java)
                    replaced = replaced_adapter(model, window.java, window.path, route)
                    store.add(scores=(new := scorer.score(window, replaced=replaced)))
                    scores.extend(new)
            return found[-1]

        if not any(one.trial for one in scores):
            alarm = write_until(lambda one: is_alarm(one) and len(one.idioms) >= _IDIOMS)
            options = f"--mirrors={mirrors}", f"--minutes={minutes}", f"--gate-cases={gate_cases}"
            command = *(wording.command(alarm) or ()), *options
            subprocess.run([sys.executable, "-m", "jdrift", *command], check=True)
            if not router.route(alarm.setup.java).for_level:
                raise JdriftError("the gate has refused the adapter")
        write_until(lambda one: one.scores[-1].trial and len(one.idioms) >= _IDIOMS)

    first = next(found[-1] for found in looks_at(scores) if is_alarm(found[-1]))
    upgrade = next(one.commit for one in scores if one.setup.java > old_java)
    for one in (first, *(one for one in findings_of(scores) if one.setup.java > old_java)):
        number = history.commits.index(one.scores[-1].commit) - history.commits.index(upgrade) + 1
        lines = wording.summary(one), *wording.details(one)
        print(f"After {number} commits, {wording.heading(one)}: {one.verdict}.", *lines)


if __name__ == "__main__":
    typer.run(main)
