"""An editor's session on a host, where it takes turns with others and its steps are batched."""

import math
from dataclasses import replace

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.inference.batch import CachedPrompt, Row
from jdrift.inference.interface import Logits
from jdrift.inference.scheduler import Job
from jdrift.inference.session import Session
from jdrift.models.prompt import Prompt


class ScheduledSession:
    def __init__(self, session: Session, job: Job) -> None:
        self.session = session
        self.job = job
        """The request that the session serves now. Each new request sets it."""
        self._cached: CachedPrompt | None = None

    def next_logits(self, prompt: Prompt, check_cancelled: CheckCancelled) -> Logits:
        if self.session.remembers(prompt):
            return self.session.next_logits(prompt, check_cancelled)
        with self.job.turn(self.row(prompt)) as rows:
            # A step that overflowed in a batch is run again alone, which raises a clear error.
            if rows is None or math.isnan(rows.max()):
                drafted = prompt.followed_by(prompt.draft)
                rows = self.scores(drafted, 1 + len(prompt.draft), check_cancelled)
            self.session.remember(prompt, rows)
        return self.session.next_logits(prompt, never_cancelled)

    def scores(self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled) -> Logits:
        """It uses the job's own check for cancellation, which also lets other jobs go first."""
        with self.job.turn():
            self._cached = None
            logits = self.session.scores(prompt, keep, self.job.check_cancelled)
            self._cached = CachedPrompt(prompt, self.session.cache) if self.session.cache else None
            return logits

    def row(self, prompt: Prompt) -> Row | None:
        """The prompt as a row of a batch, if only its decoder's tokens differ from the cache's."""
        base = self._cached
        is_alike = base and replace(base.prompt, decoder_ids=prompt.decoder_ids) == prompt
        return Row(base, prompt.decoder_ids) if base and is_alike else None
