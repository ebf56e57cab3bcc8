"""What the record of a training says about who may be served by its result."""

from pathlib import Path

from jdrift.storage import Record

TRAINING_FILE = "training.json"


class _Training(Record):
    """The one field of that record which serving needs."""

    private: bool


def is_private(name: str) -> bool:
    """Whether jdrift trained this model or adapter on someone's own code."""
    record = Path(name, TRAINING_FILE)
    if not (record.is_absolute() and record.is_file()):
        return False
    is_ours = b'"format_version"' in record.read_bytes()  # other trainers use the name too
    return is_ours and _Training.read(record).private
