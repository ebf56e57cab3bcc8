import shutil

import pytest

from benchmarks.host.rig import start_host
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from support.checkpoints import ARGUMENT, teach_adapter
from support.scripted import CURSOR, write_files


def copy_of(home, place):
    return shutil.copytree(home, place / "home", ignore=shutil.ignore_patterns("monitor"))


@pytest.fixture(scope="session")
def host(tmp_path_factory, served_home):
    """It serves the tiny CodeT5. A test that installs an adapter removes it."""
    with start_host(copy_of(served_home, tmp_path_factory.mktemp("host")), "--fp32") as started:
        yield started


@pytest.fixture(scope="session")
def taught(tmp_path_factory, codet5):
    """Adapters, each called after the word that it writes."""
    root = tmp_path_factory.mktemp("taught")
    for word in ("price", "cost"):
        teach_adapter(root / word, codet5, {ARGUMENT: [f" {word}"]})
    return root


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    """A data folder without a model."""
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path / "laptop"))
    return tmp_path / "laptop"


@pytest.fixture
def source(tmp_path):
    files = {".jdrift.toml": "java = 17", "A.java": ARGUMENT.replace(CURSOR, "")}
    return write_files(tmp_path / "project", files) / "A.java"


@pytest.fixture
def request_at(source):
    """Makes requests in a workspace's file, since no other may be sent to a host."""
    project = ProjectIndex(source.parent)

    def request_at(text, automatic=False):
        cursor = text.index(CURSOR)
        return Request(text.replace(CURSOR, ""), cursor, automatic, Target(17), source, project)

    return request_at
