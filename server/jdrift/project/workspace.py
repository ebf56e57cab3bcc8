"""A folder whose sources are read as its builds declare."""

from pathlib import Path

from jdrift.project.detector import Detector
from jdrift.workspace.folder import Workspace


def open_workspace(root: Path, detector: Detector | None = None) -> Workspace:
    return Workspace(root, (detector or Detector()).encoding_of)
