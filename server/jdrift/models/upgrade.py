"""Exports again a model that an older jdrift stored. Its old graphs serve until that is done."""

from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.acquire import export_in_child, origin_stamp
from jdrift.models.migration import OLD_GRAPHS
from jdrift.models.store import ModelStore, StoredModel
from jdrift.progress import Progress


def upgraded(
    store: ModelStore,
    model: StoredModel,
    progress: Progress,
    notice: Progress,
    background: bool = False,
) -> StoredModel:
    """The model as it is if it is current, or if that cannot be done, which `notice` is told.

    In the `background`, the export gives way to every other program, and downloads nothing.
    """
    if not model.manifest.is_outdated:
        return model
    name = model.manifest.name
    try:
        if Path(name).is_absolute() and origin_stamp(name) != model.manifest.origin_stamp:
            raise JdriftError("its checkpoint is gone or has changed: import it again")
        with store.writing(progress) as scratch:
            stored = store.find(name)
            if not (stored and stored.manifest.is_outdated):  # it changed while we waited
                return stored or model
            progress(f"Exporting {name} again, for this release")
            base = stored.manifest.base
            export_in_child(name, scratch, base, progress, stored.folder, background)
            return store.add(scratch)
    except (JdriftError, OSError) as error:
        reason = str(error)
        if background and "could not be downloaded" in reason:
            reason = f"its checkpoint is not in the hub's cache: run `jdrift model pull {name}`"
        notice(f"{name} keeps {OLD_GRAPHS}, since {reason}")
        return model
