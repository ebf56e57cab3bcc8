"""An editor's tie to the chosen host, which follows the choice, and finds the host again."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from jdrift.cancellation import CheckCancelled
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import JdriftError, kind_and_place
from jdrift.host import protocol
from jdrift.host.laptop.backend import HostBackend
from jdrift.host.laptop.choice import choice_path, read_choice
from jdrift.host.laptop.client import Busy, Client, HostError, Stalled
from jdrift.host.laptop.gate import Gate, Withheld
from jdrift.host.laptop.model import RemoteModel
from jdrift.inference.router import MAX_LEVEL
from jdrift.monitor.signals import Count, Score
from jdrift.monitor.store import EventStore
from jdrift.workspace.disk import stamp_of

_SECONDS_WHILE_UP, _SECONDS_WHILE_DOWN = 5, 1
# After each stall in a row, the host is left alone for twice as long.
_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 1.0, 30.0

logger = logging.getLogger(__name__)


class Link:
    """The tie to one host. A thread asks the host how it is."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.model: RemoteModel | None = None
        """None while the host is away."""
        self._absence: str | None = None
        self._failure: str | None = None
        """Why the last completion failed. A host may describe itself well and still fail them."""
        self._rest_seconds = self._rests_until = 0.0
        self._last_model: RemoteModel | None = None
        self._wake = threading.Event()
        self._look()
        threading.Thread(target=self._watch, name="host", daemon=True).start()

    @property
    def problem(self) -> str | None:
        return self._absence or self._failure

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def answered(self) -> None:
        self._failure, self._rest_seconds, self._rests_until = None, 0.0, 0.0

    def failed(self, error: HostError) -> None:
        self._failure = self._logged(str(error))
        if isinstance(error, Stalled):
            doubled = max(_FIRST_REST_SECONDS, 2 * self._rest_seconds)
            self._rest_seconds = min(doubled, _LONGEST_REST_SECONDS)
            self._rests_until = time.monotonic() + self._rest_seconds
        if not isinstance(error, Busy):
            self.look_now()

    def look_now(self) -> None:
        self._wake.set()

    def close(self) -> None:
        self.client.is_chosen = False
        self._wake.set()

    def _watch(self) -> None:
        while self.client.is_chosen:
            self._wake.wait(_SECONDS_WHILE_DOWN if self._absence else _SECONDS_WHILE_UP)
            self._wake.clear()
            if self.client.is_chosen:
                self._look()

    def _look(self) -> None:
        try:
            description, model = self.client.describe(), self._last_model
            if model and model.manifest == description.manifest:
                model.description = description
            else:
                model = self._last_model = RemoteModel(self.client)
            if not self.model:  # the host has come back, perhaps mended
                self.answered()
            self.model, self._absence = model, None
        except Withheld:
            pass  # the editor is paused
        except Busy as error:
            self._absence = self._logged(str(error))
        except Exception as error:
            is_expected = isinstance(error, JdriftError)
            problem = str(error) if is_expected else f"the host failed: {kind_and_place(error)}"
            self.model, self._absence = None, self._logged(problem)

    def _logged(self, problem: str) -> str:
        if problem not in (self._absence, self._failure):
            logger.warning("%s", problem)
        return problem


class Hosting:
    """Whichever host the user has chosen, or none."""

    def __init__(self) -> None:
        self.keystrokes: Keystrokes | None = None
        """None without a host, and while it is away."""
        self._gate = Gate()
        self._link: Link | None = None
        self._chosen: object = None
        self.model: RemoteModel | None = None
        self._unreadable: str | None = None

    @property
    def url(self) -> str | None:
        return self._link.client.url if self._link else None

    @property
    def is_chosen(self) -> bool:
        return bool(self._link or self._unreadable)

    @property
    def problem(self) -> str | None:
        return self._link.problem if self._link else self._unreadable

    @property
    def is_stale(self) -> bool:
        """Whether `open` would give something else."""
        model = self._link and self._link.model
        return stamp_of(choice_path()) != self._chosen or model is not self.model

    @property
    def stamp(self) -> object:
        """Changes with what the status says."""
        return self.problem, self.model and self.model.description

    def set_paused(self, is_paused: bool) -> None:
        self._gate.is_paused = is_paused
        if self._link:
            self._link.look_now()

    def open(self) -> None:
        if (chosen := stamp_of(choice_path())) != self._chosen:
            if self._link:
                self._link.close()
            self._link, self._chosen, self._unreadable = None, chosen, None
            try:
                self._link = Link(Client(choice, self._gate)) if (choice := read_choice()) else None
            except (JdriftError, OSError) as error:
                self._unreadable = str(error)
        if (model := self._link.model if self._link else None) is not self.model:
            self.model = model
            self.keystrokes = Keystrokes(Completer(HostBackend(model))) if model else None

    def complete(self, request: Request, check_cancelled: CheckCancelled) -> Suggestion | None:
        """Returns None where the request has to be answered on this machine."""
        link, keystrokes = self._link, self.keystrokes
        if not (keystrokes and link and link.model is self.model) or link.is_resting:
            return None
        try:
            suggestion = keystrokes.complete(request, check_cancelled)
        except Withheld:
            return None
        except HostError as error:
            link.failed(error)
            return None
        if "decoding" in suggestion.seconds:  # some keys are answered without the model
            link.answered()
        return suggestion

    def report(self, counts: Iterable[Count]) -> None:
        """Figures by level, without the names of models or adapters. None is sent twice."""
        totals: dict[tuple[int, str, str, str, int], list[Count]] = defaultdict(list)
        for one in counts:
            java = min(one.labels.java, MAX_LEVEL)
            totals[java, one.labels.site, one.signal, one.stage, one.bucket].append(one)
        tallies = [
            protocol.UsageTally(
                java=java,
                site=site,
                signal=signal,
                stage=stage,
                bucket=bucket,
                times=max(0, sum(one.times for one in group)),
                seconds=sum(one.seconds for one in group),
            )
            for (java, site, signal, stage, bucket), group in totals.items()
        ]
        if tallies and (model := self.model):
            with suppress(HostError, Withheld):
                model.client.send(protocol.COUNTS, protocol.UsageReport(tallies=tallies))


class ReportingStore(EventStore):
    """The host hears of the use that is recorded here."""

    def __init__(self, hosting: Hosting) -> None:
        super().__init__()
        self._hosting = hosting

    def add(self, counts: Iterable[Count] = (), scores: Iterable[Score] = ()) -> None:
        super().add(counts := list(counts), scores)
        self._hosting.report(counts)
