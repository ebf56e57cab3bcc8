import pytest

from jdrift.index import watch


@pytest.fixture
def m2(tmp_path, monkeypatch):
    """An empty Maven folder. The background threads look at the disk more often than usual."""
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(watch, "_SECONDS_BETWEEN_LOOKS", 0.02)
    monkeypatch.setattr(watch, "_SECONDS_TO_RETRY", 0.02)
    return tmp_path / "m2"
