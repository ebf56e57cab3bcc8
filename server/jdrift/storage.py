"""Where jdrift keeps its data, and how a stored file is written and read."""

import hashlib
import os
import uuid
from pathlib import Path
from typing import Self

import platformdirs
from pydantic import BaseModel, ConfigDict, ValidationError

from jdrift.errors import JdriftError


def data_home() -> Path:
    if home := os.environ.get("JDRIFT_HOME"):
        return Path(home).expanduser().absolute()
    return platformdirs.user_data_path("jdrift", appauthor=False)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Record(BaseModel):
    """A JSON file that carries a format version and appears atomically."""

    model_config = ConfigDict(frozen=True)

    format_version: int = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        try:
            version = Record.model_validate_json(text).format_version
            if version > cls.model_fields["format_version"].default:
                raise JdriftError(f"{path} has format {version}, which needs a newer jdrift")
            return cls.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"{part}: " for part in problem["loc"])
            raise JdriftError(f"{path} is damaged ({where}{problem['msg']})") from error

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
        try:
            with draft.open("w", encoding="utf-8") as file:
                file.write(self.model_dump_json(indent=2) + "\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
