"""An editor's tie to the chosen host, which follows the choice, and finds the host again."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jdrift.errors import JdriftError, kind_and_place
from jdrift.host import protocol
from jdrift.host.laptop.choice import choice_path, read_choice
from jdrift.host.laptop.client import Busy, Client, HostError
from jdrift.host.laptop.completer import ForgivingCompleter
from jdrift.host.laptop.model import RemoteModel
from jdrift.inference.router import MAX_LEVEL
from jdrift.models.adapters.registry import Registry
from jdrift.monitor.signals import Count, Score
from jdrift.monitor.store import EventStore
from jdrift.workspace.disk import stamp_of

_SECONDS_WHILE_UP, _SECONDS_WHILE_DOWN = 5, 1

logger = logging.getLogger(__name__)


class Link:
    """To one host. A thread asks how it is."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.model: RemoteModel | None = None
        """None while the host is away."""
        self.problem: str | None = None
        self._last_model: RemoteModel | None = None
        self._wake = threading.Event()
        self._look()
        threading.Thread(target=self._watch, name="host", daemon=True).start()

    def failed(self, error: HostError) -> None:
        self._note(str(error))
        if not isinstance(error, Busy):
            self._wake.set()

    def close(self) -> None:
        self.client.is_chosen = False
        self._wake.set()

    def _watch(self) -> None:
        while self.client.is_chosen:
            self._wake.wait(_SECONDS_WHILE_DOWN if self.problem else _SECONDS_WHILE_UP)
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
            self.model, self.problem = model, None
        except Busy as error:
            self._note(str(error))
        except Exception as error:
            is_expected = isinstance(error, JdriftError)
            self.model = None
            self._note(str(error) if is_expected else f"the host failed: {kind_and_place(error)}")

    def _note(self, problem: str) -> None:
        if problem != self.problem:
            logger.warning("%s", problem)
        self.problem = problem


class Hosting:
    """Whichever host the user has chosen, or none."""

    def __init__(self) -> None:
        self._link: Link | None = None
        self._chosen: object = None
        self._serving: RemoteModel | None = None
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
        return stamp_of(choice_path()) != self._chosen or model is not self._serving

    @property
    def stamp(self) -> object:
        """Changes with what the status says."""
        return self.problem, self._serving and self._serving.description

    def open(self) -> ForgivingCompleter | None:
        """None without a host, and while it is away."""
        if (chosen := stamp_of(choice_path())) != self._chosen:
            if self._link:
                self._link.close()
            self._link, self._chosen, self._unreadable = None, chosen, None
            try:
                self._link = Link(Client(choice)) if (choice := read_choice()) else None
            except (JdriftError, OSError) as error:
                self._unreadable = str(error)
        link = self._link
        model = self._serving = link.model if link else None
        return ForgivingCompleter(model, link.failed) if link and model else None

    def unserved(self, path: Path | None) -> str | None:
        """A workspace's own adapters never leave this machine."""
        if self._serving and len(Registry(self._serving.manifest).serving(path)) > 1:
            return "this workspace's own adapters stay on this machine, and the host serves without"
        return None

    def report(self, counts: Iterable[Count]) -> None:
        """Figures by level, without the names of models or adapters. None is sent twice."""
        totals: dict[tuple[int, str, str, str, int], list[Count]] = defaultdict(list)
        for one in counts:
            java = min(one.labels.java, MAX_LEVEL)
            totals[java, one.labels.site, one.signal, one.stage, one.bucket].append(one)
        tallies = [
            protocol.Tally(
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
        if tallies and (model := self._serving):
            with suppress(HostError):
                model.client.send(protocol.COUNTS, protocol.Counts(tallies=tallies))


class ReportingStore(EventStore):
    """The host hears of the use that is recorded here."""

    def __init__(self, hosting: Hosting) -> None:
        super().__init__()
        self._hosting = hosting

    def add(self, counts: Iterable[Count] = (), scores: Iterable[Score] = ()) -> None:
        super().add(counts := list(counts), scores)
        self._hosting.report(counts)
