"""The entries of a build's version catalogs."""

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.catalog_file import VERSION, Reference, parse_catalog
from jdrift.project.gradle.operations import joined
from jdrift.project.gradle.settings import GradleSettings
from jdrift.project.gradle.values import Value, is_known, unknown

DEFAULT_CATALOG = "gradle/libs.versions.toml"


def catalog_entry(
    settings: GradleSettings, files: BuildFiles, catalog: str, accessor: str
) -> Value:
    """As for `libs` and `versions.java`. A library is `group:name:version`."""
    declared = settings.catalog_entries.get(catalog, {})
    path = settings.catalog_files.get(catalog, settings.root / DEFAULT_CATALOG)
    has_file = catalog == "libs" or catalog in settings.catalog_files
    entries = (files.parse(path, parse_catalog) if has_file else None) or {}

    def entry(key: str) -> Value:
        missing = unknown(f"{catalog}.{key} is not in a catalog that was read", str(path))
        return declared.get(key) or entries.get(key, missing)

    def version(key: str) -> Value:
        if not isinstance(named := entry(key).data, Reference):
            return entry(key)
        rich = named.accessor + VERSION
        return entry(named.accessor if named.accessor in declared else rich)

    def library(key: str) -> Value:
        name = entry(key)
        if key + VERSION not in declared and key + VERSION not in entries:
            return name
        return joined([name, Value(":"), version(key + VERSION)], name.origin)

    found = entry(accessor)
    if accessor.endswith(VERSION):
        return version(accessor)
    if accessor.startswith(("versions.", "plugins.")) or not is_known(found):
        return found
    if isinstance(found.data, tuple):
        return Value(tuple(library(item.data.accessor) for item in found.data), found.origin)
    return library(accessor)
