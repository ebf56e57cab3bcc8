"""The entries of a build's version catalogs."""

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.settings import Settings
from jdrift.project.gradle.sources import parse_catalog
from jdrift.project.gradle.values import Value, unknown

DEFAULT_CATALOG = "gradle/libs.versions.toml"


def catalog_entry(settings: Settings, files: BuildFiles, catalog: str, accessor: str) -> Value:
    """As for `libs` and `versions.java`."""
    declared = settings.catalog_entries.get(catalog, {}).get(accessor)
    path = settings.catalog_files.get(catalog, settings.root / DEFAULT_CATALOG)
    has_file = catalog == "libs" or catalog in settings.catalog_files
    entries = files.parse(path, parse_catalog) if has_file else None
    missing = unknown(f"{catalog}.{accessor} is not in a catalog that was read", str(path))
    return declared or (entries or {}).get(accessor, missing)
