import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_data_file_gets_into_the_wheel():
    """The tests run on an editable install, where a missing pattern would not show."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    roots = [ROOT / name for name in settings["packages"]["find"]["where"]]
    shipped = {
        path
        for root in roots
        for package, patterns in settings["package-data"].items()
        for pattern in patterns
        for path in root.joinpath(*package.split(".")).glob(pattern)
    }
    packages = (marker.parent for root in roots for marker in root.glob("*/__init__.py"))
    files = (path for package in packages for path in package.rglob("[!.]*") if path.is_file())
    data = {one for one in files if one.suffix != ".py" and "__pycache__" not in one.parts}
    assert {one.name for one in data - shipped} == {"py.typed"}  # which setuptools adds by itself
