"""Today's ignore rules, applied to the files of a history."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.storage import stays_inside
from jdrift.workspace.ignore import EXCLUDE_FILE, IGNORE_FILES, excludes_of, patterns_in
from jdrift.workspace.walk import own_files


def not_ignored(repository: Path, names: Iterable[str]) -> set[str]:
    """rignore can only walk, so this lays the names out as empty files."""
    paths = {Path(name) for name in names if stays_inside(name) and ".git" not in Path(name).parts}
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        root = Path(scratch).resolve()
        excludes = [line for file in excludes_of(repository) for line in patterns_in(file)]
        (root / ".git" / EXCLUDE_FILE).parent.mkdir(parents=True)
        (root / ".git" / EXCLUDE_FILE).write_text("\n".join(excludes), "utf-8")
        for folder in {folder for path in paths for folder in path.parents}:
            (root / folder).mkdir(parents=True, exist_ok=True)
            for name in IGNORE_FILES:
                if patterns_in(repository / folder / name):
                    shutil.copyfile(repository / folder / name, root / folder / name)
        for path in paths:
            (root / path).touch()
        return {file.relative_to(root).as_posix() for file in own_files(root)}
