"""Which stored model serves: the one that the user named, or else the default."""

from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import AliasChoices, Field

from jdrift.errors import JdriftError
from jdrift.models.acquire import acquire, acquire_candidate, fp16_caveat
from jdrift.models.manifest import MANIFEST
from jdrift.models.store import ModelStore, StoredModel
from jdrift.models.upgrade import upgraded
from jdrift.permissions import make_private_folder
from jdrift.progress import Progress
from jdrift.storage import Record

FIRST_CHOICE = "Salesforce/codet5p-220m"
SECOND_CHOICE = "Qwen/Qwen2.5-Coder-0.5B"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-135M"
_UNCHECKED = (
    f"{FIRST_CHOICE} has yet to pass the model check here, which an idle editor offers to run,"
    " and `jdrift model pull` runs now"
)


class Selection(Record):
    name: str
    named_by_user: bool = False
    reason: str | None = Field(default=None, validation_alias=AliasChoices("reason", "stand_in"))
    """Why it is the default."""
    decided_at: float = 0
    """When the default was last reviewed."""
    shared: bool = False
    """It may serve even if it is private, as it may become when its folder is trained again."""

    @property
    def why(self) -> str:
        return "you chose it" if self.named_by_user else self.reason or _UNCHECKED

    @property
    def fallback_reason(self) -> str | None:
        return self.why if self.name == FALLBACK_MODEL and not self.named_by_user else None


@dataclass(frozen=True)
class SelectedModel:
    stored: StoredModel
    selection: Selection


def selection_path(store: ModelStore) -> Path:
    return store.root / "selection.json"


def read_selection(store: ModelStore) -> Selection | None:
    try:
        return Selection.read(selection_path(store))
    except FileNotFoundError:
        return None
    except JdriftError as error:
        raise JdriftError(f"{error}: choose a model with `jdrift model use`") from error


def selection_of(store: ModelStore, name: str) -> Selection | None:
    """None unless that model is the one that should serve."""
    try:
        selection = read_selection(store)
    except (JdriftError, OSError):
        return None
    return selection if selection and selection.name == name else None


def stored_selection(store: ModelStore) -> SelectedModel | None:
    """The selected model, if it can serve without a download."""
    if (selection := read_selection(store)) and (stored := store.find(selection.name)):
        return SelectedModel(stored, selection)
    return None


def selection_stamp(store: ModelStore) -> object:
    """Changes when another model, or another copy or tuning of it, should serve."""
    try:
        selection = read_selection(store)
    except (JdriftError, OSError):
        return None
    if selection is None:
        return None
    copies = [(folder, _content(folder / MANIFEST)) for folder in store.copies(selection.name)]
    return selection.name, selection.shared, copies


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def select(store: ModelStore, selection: Selection) -> None:
    with _selecting(store):
        selection.write(selection_path(store))


def select_default(store: ModelStore, default: Selection) -> Selection:
    """Gives what then serves: the user may have named a model while this one was prepared."""
    with _selecting(store):
        if (current := read_selection(store)) and current.named_by_user:
            return current
        default.write(selection_path(store))
    return default


def _selecting(store: ModelStore) -> FileLock:
    """Not the store's lock, which an export holds for minutes."""
    make_private_folder(store.root)
    return FileLock(store.root / ".selection.lock")


def selected_model(
    store: ModelStore, progress: Progress, notice: Progress, upgrade: bool = True
) -> SelectedModel:
    """Gets the fallback model if none was ever chosen. Without `upgrade`, it may be outdated."""
    store.remove_leftovers()
    selection = read_selection(store)
    if selection is None or not (selection.named_by_user or store.find(selection.name)):
        selection = serve_fallback(store, progress, notice)
        if selection.fallback_reason:
            notice(f"the fallback model serves: {selection.fallback_reason}")
    stored = store.find(selection.name)
    if stored is None:
        raise JdriftError(
            f"{selection.name} is not stored: run `jdrift model pull {selection.name}`,"
            " or `jdrift model use` for the default"
        )
    check_shared(stored, selection)
    if upgrade:
        stored = upgraded(store, stored, progress, notice)
    return SelectedModel(stored, selection)


def check_shared(model: StoredModel, selection: Selection) -> None:
    if model.manifest.private and not selection.shared:
        raise JdriftError(
            f"{selection.name} was trained on private code, and would serve every workspace:"
            f" to allow that, run `jdrift model use {selection.name} --share`"
        )


def serve_fallback(store: ModelStore, progress: Progress, notice: Progress) -> Selection:
    """It needs no check, so suggestions need not wait for one."""
    obtain(store, FALLBACK_MODEL, progress, notice)
    return select_default(store, Selection(name=FALLBACK_MODEL))


def obtain(store: ModelStore, name: str, progress: Progress, notice: Progress) -> StoredModel:
    get = acquire if name == FALLBACK_MODEL else acquire_candidate
    model = upgraded(store, get(store, name, progress), progress, notice)
    if caveat := fp16_caveat(model.manifest):
        notice(caveat)
    return model
