"""Which stored model serves: the one the user named, else CodeT5, else its stand-in."""

from dataclasses import dataclass
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.acquire import acquire, fp16_caveat
from jdrift.models.manifest import MANIFEST, Manifest
from jdrift.models.store import ModelStore, StoredModel
from jdrift.models.upgrade import upgraded
from jdrift.progress import Progress
from jdrift.storage import Record

DEFAULT_MODEL = "Salesforce/codet5p-220m"
STAND_IN_MODEL = "HuggingFaceTB/SmolLM2-135M"
EASY_CASES = 12
EASY_CASES_NEEDED = 9


class Selection(Record):
    name: str
    named_by_user: bool = False
    stand_in: str | None = None
    """Why the default model is not the one that serves."""
    shared: bool = False
    """It may serve even if it is private, as it may become when its folder is trained again."""


@dataclass(frozen=True)
class SelectedModel:
    stored: StoredModel
    stand_in: str | None


def selection_path(store: ModelStore) -> Path:
    return store.root / "selection.json"


def read_selection(store: ModelStore) -> Selection | None:
    try:
        return Selection.read(selection_path(store))
    except FileNotFoundError:
        return None
    except JdriftError as error:
        raise JdriftError(f"{error}: choose a model with `jdrift model use`") from error


def selection_stamp(store: ModelStore) -> object:
    """Changes when another model, or another copy or tuning of it, should serve."""
    try:
        selection = read_selection(store)
    except (JdriftError, OSError):
        return None
    folders = store.copies(selection.name) if selection else []
    return selection and (selection, [(folder, _content(folder / MANIFEST)) for folder in folders])


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def select(store: ModelStore, selection: Selection) -> None:
    selection.write(selection_path(store))


def selected_model(
    store: ModelStore, progress: Progress, notice: Progress, upgrade: bool = True
) -> SelectedModel:
    """Gets the default model if none was ever chosen. Without `upgrade`, it may be outdated."""
    selection = read_selection(store)
    if selection is None or not (selection.named_by_user or store.find(selection.name)):
        selection = pull_default(store, progress, notice)
    stored = store.find(selection.name)
    if stored is None:
        raise JdriftError(
            f"{selection.name} is not stored: run `jdrift model pull {selection.name}`,"
            " or `jdrift model use` for the default"
        )
    check_shared(stored, selection)
    if upgrade:
        stored = upgraded(store, stored, progress, notice)
    return SelectedModel(stored, selection.stand_in)


def check_shared(model: StoredModel, selection: Selection) -> None:
    if model.manifest.private and not selection.shared:
        raise JdriftError(
            f"{selection.name} was trained on private code, and would serve every workspace:"
            f" to allow that, run `jdrift model use {selection.name} --share`"
        )


def pull_default(store: ModelStore, progress: Progress, notice: Progress) -> Selection:
    """Stores the default model, and selects it unless the user has named one."""
    default = acquire_default(store, progress, notice)
    current = read_selection(store)
    if current and current.named_by_user:
        return current
    if current != default:
        select(store, default)
    return default


def acquire_default(store: ModelStore, progress: Progress, notice: Progress) -> Selection:
    def get(name: str) -> Manifest:
        manifest = upgraded(store, acquire(store, name, progress), progress, notice).manifest
        if caveat := fp16_caveat(manifest):
            notice(caveat)
        return manifest

    try:
        passed = get(DEFAULT_MODEL).easy_cases_passed
        if passed >= EASY_CASES_NEEDED:
            return Selection(name=DEFAULT_MODEL)
        reason = f"{DEFAULT_MODEL} completed only {passed} of {EASY_CASES} easy Java cases"
    except JdriftError as error:
        reason = str(error).partition(": ")[0]  # the cause, without the remedy
    notice(f"{reason}; taking {STAND_IN_MODEL} as a stand-in")
    get(STAND_IN_MODEL)
    return Selection(name=STAND_IN_MODEL, stand_in=reason)
