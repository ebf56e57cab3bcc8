"""What a model's folder holds, and everything that is tuned or measured per model."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, field_validator

from jdrift.errors import JdriftError
from jdrift.storage import Record, digest, sha256

MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.json"
MIN_CONTEXT_TOKENS = 32

Family = Literal["t5", "decoder", "gru"]
PromptFormatName = Literal["span", "study", "prefix", "fim", "words"]
Precision = Literal["fp32", "fp16", "int8-dynamic", "int8-rotated", "int8-blocks"]
# A manifest may come from another machine, so its paths cannot leave the folder.
FileName = Annotated[str, StringConstraints(pattern=r"^([a-z0-9-]+/)?[a-z]+\.[a-z]+$")]


class Tuning(BaseModel, frozen=True):
    """The defaults were found with SmolLM2-135M, on repositories that no figure is reported on."""

    cache_weight: float = Field(default=0.15, ge=0, le=1)
    """How much of the project cache's own confidence counts against the model's."""
    least_confidence: float = Field(default=0.55, gt=0, le=1)
    """The ranker's cut-off. Its odds are the keys that a suggestion must be expected to save."""
    calibrated_on: str | None = None


class Manifest(Record):
    format_version: int = 2
    """`migration.py` says how older formats differ."""
    name: str
    """The hub name or folder that it came from."""
    origin_stamp: str = ""
    """For a folder: changes when its files do."""
    base: str | None = None
    """For a bare state dict: the model that the user named for its config and tokenizer."""
    private: bool = False
    """jdrift trained it on someone's own code, which it may repeat."""
    family: Family
    architecture: str
    prompt_format: PromptFormatName
    context_tokens: int
    decoder_start: int | None = None
    rope_frequencies: tuple[float, ...] = ()
    """Radians a position, by which a cached key's channels i and i + head size / 2 are turned."""
    spaced_output: bool = False
    """It writes `a . b ( )` for `a.b()`."""
    precision: Precision = "fp32"
    """Of the graphs that serve on the CPU."""
    agreement: dict[Precision, float] = Field(default_factory=dict)
    """Top-1 agreement with fp32 of each scheme that was tried."""
    tuning: Tuning = Tuning()
    easy_cases_passed: int = 0
    files: dict[FileName, str] = Field(default_factory=dict)
    """SHA-256 by path."""
    first_export: str | None = None
    """The `identity` of the export whose place this took, if that had the same weights."""

    @field_validator("tuning")
    @classmethod
    def _calibrated_or_default(cls, tuning: Tuning) -> Tuning:
        """The defaults that were stored may have suited another release's ranker."""
        return Tuning() if tuning.calibrated_on is None else tuning

    @property
    def identity(self) -> str:
        """Names the model by its content. Exporting it again, in a newer format, keeps it."""
        return self.first_export or digest(self.files)

    @property
    def is_outdated(self) -> bool:
        """Whether exporting it again would give newer graphs. A GRU's has never changed."""
        return self.format_version < 2 and self.family != "gru"

    def verify(self, folder: Path, prefixes: tuple[str, ...] = ("",)) -> None:
        """Checks the files whose paths start with any of the prefixes."""
        for name, expected in self.files.items():
            path = folder / name
            if name.startswith(prefixes) and not (path.is_file() and sha256(path) == expected):
                raise JdriftError(f"{path} is missing or damaged")
