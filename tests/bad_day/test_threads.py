"""The recorder and the scheduler outlive a listener that fails."""

from jdrift.inference.scheduler import Job, Scheduler
from jdrift.monitor.recorder import Recorder
from jdrift.monitor.store import EventStore
from support.jars import eventually


def test_the_recorder_outlives_its_listener(tmp_path, caplog):
    told = []

    def listener():
        told.append(None)
        raise RuntimeError

    recorder = Recorder(EventStore(tmp_path / "events.sqlite"), listener)
    for name in "ab":
        recorder.judge([folder := tmp_path / name])
        eventually(lambda folder=folder: str(folder) in recorder.findings and len(told) > 1)
    recorder.close()
    assert len(caplog.messages) == len(set(caplog.messages)) > 0


def test_the_scheduler_outlives_its_listener(caplog):
    runs = []

    def listener(jobs, seconds):
        runs.append(jobs)
        raise RuntimeError

    scheduler = Scheduler(None, listener)
    for count in (1, 2):
        with scheduler.running(Job(scheduler, "ada")) as job, job.turn():
            pass
        eventually(lambda count=count: len(runs) == count and caplog.messages)
    assert len(caplog.messages) == 1
