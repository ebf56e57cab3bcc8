"""Extra properties, gradle.properties and version catalogs."""

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.catalog_file import accessor
from jdrift.project.gradle.catalogs import DEFAULT_CATALOG, catalog_entry
from jdrift.project.gradle.settings import GradleSettings, lineage
from jdrift.project.gradle.state import Closure
from jdrift.project.gradle.values import NULL, Handle, Value, one_of, options_of, text_of
from jdrift.project.java_properties import Property, parse_properties
from jdrift.workspace.disk import decode

_PARTS = {
    "ext": "extra", "extra": "extra", "extraProperties": "extra", "properties": "properties",
    "providers": "providers", "versionCatalogs": "catalogs",
}  # fmt: skip
_GETTERS = frozenset(
    {("project", "property"), ("project", "findProperty"), ("project", "getProperty"),
     ("project", "[]"), ("extra", "get"), ("extra", "[]"), ("extra", "findProperty"),
     ("properties", "get"), ("properties", "[]")}
)  # fmt: skip
_FINDERS = {
    "findVersion": "versions", "findPlugin": "plugins", "findLibrary": "libraries",
    "findBundle": "bundles",
}  # fmt: skip
_TESTS = frozenset({("project", "hasProperty"), ("extra", "has"), ("properties", "containsKey")})


class GradleProperties:
    """The build is read as it is run with no -P or -D: a property in no file is absent."""

    def __init__(self, script: CallEvaluator, settings: GradleSettings, files: BuildFiles) -> None:
        self._script, self._state = script, script.state
        self._settings, self._files = settings, files
        self._loaded: dict[str, dict[str, Property]] = {}

    def check_files(self, project: str) -> None:
        """Gradle reads these whether or not a script asks, so one that it cannot is named."""
        root = self._settings.root
        for folder in (root, self._settings.folder_of(project)):
            self._files.parse(folder / "gradle.properties", parse_properties)
        for catalog in (root / DEFAULT_CATALOG, *self._settings.catalog_files.values()):
            self._files.parse(catalog, decode)

    def find(self, project: str, name: str) -> Value | None:
        for holder in reversed(lineage(project)):
            if found := self._own(holder, name):
                return found
        return None

    def texts(self, project: str) -> dict[str, str]:
        """Every property that the project sees and that has a known text."""
        keys = (key for key in self._state if isinstance(key, tuple) and key[0] == "extra")
        names = {key[2] for key in keys}.union(*map(self._file_of, lineage(project)))
        found = {name: text_of(self.find(project, name) or NULL) for name in sorted(names)}
        return {name: text for name, text in found.items() if text is not None}

    def in_root_file(self, name: str) -> Value | None:
        return self._in_file(":", name)

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        if owner.kind in ("project", "extensions") and name in _PARTS:
            return Value(Handle(_PARTS[name], owner.project))
        if owner.kind == "catalog":
            return Value(Handle("catalog", owner.project, f"{owner.name}.{name}".lstrip(".")))
        if owner.kind == "extra":
            return self._own(owner.project, name)
        if owner.kind not in ("project", "properties"):
            return None
        found = self.find(owner.project, name)
        if not found and owner.kind == "project" and self._is_catalog(name):
            return Value(Handle("catalog", name))
        return found

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        exists = owner.kind == "project" and self._own(owner.project, name)
        if owner.kind == "extra" or exists:
            self._state["extra", owner.project, name] = value
            return True
        return False

    def send(self, owner: Handle, call: Call) -> Value | None:
        method, key = (owner.kind, call.name), call.text
        if owner.kind in ("catalog", "catalogs"):
            return self._send_to_catalog(owner, call)
        if owner.kind == "project" and call.name in ("ext", "extra") and call.closure:
            return self._script.configure(call.closure, Value(Handle("extra", owner.project)))
        if method in (("extra", "set"), ("project", "setProperty")) and key:
            self._state["extra", owner.project, key] = call.arguments[-1]
            return NULL
        if method in _GETTERS and key:
            return self.find(owner.project, key) or Value(None, call.where)
        if method in _TESTS and key:
            options = options_of(self.find(owner.project, key) or NULL)
            return one_of([Value(option != NULL) for option in options], f"{key} may be set")
        if owner.kind == "providers" and key and call.name in ("gradleProperty", "systemProperty"):
            prefix = "systemProp." if call.name == "systemProperty" else ""
            return self.in_root_file(prefix + key) or Value(None, call.where)
        if owner.kind == "providers" and call.name == "provider" and call.closure:
            return self._script.invoke(call.closure, [], None)
        function = (
            self.find(owner.project, call.name) if owner.kind in ("project", "extra") else None
        )
        if function and isinstance(function.data, Closure):
            extra = [Value(call.closure)] if call.closure else []
            return self._script.invoke(function.data, [*call.arguments, *extra], None)
        return None

    def plain(self, value: Value) -> Value:
        """A catalog's entry, for the accessor that stands for it."""
        data = value.data
        if not isinstance(data, Handle) or data.kind != "catalog":
            return value
        return catalog_entry(self._settings, self._files, data.project, data.name)

    def _send_to_catalog(self, owner: Handle, call: Call) -> Value | None:
        if owner.kind == "catalogs":
            return Value(Handle("catalog", call.text)) if call.text else None
        if call.name in _FINDERS and call.text:
            name = accessor(_FINDERS[call.name], call.text)
            return catalog_entry(self._settings, self._files, owner.project, name)
        if call.name == "asProvider" or not owner.name:
            return Value(owner)
        return self._script.call_on(self.plain(Value(owner)), call)

    def _is_catalog(self, name: str) -> bool:
        return name == "libs" or name in self._settings.catalog_entries

    def _own(self, project: str, name: str) -> Value | None:
        if ("extra", project, name) in self._state:
            return self._state["extra", project, name]
        # Every project gets its own copy of the root's file, which so hides a parent's `ext`.
        return self._in_file(project, name) or self.in_root_file(name)

    def _in_file(self, project: str, name: str) -> Value | None:
        found = self._file_of(project).get(name)
        return Value(*found) if found else None

    def _file_of(self, project: str) -> dict[str, Property]:
        if project not in self._loaded:
            path = self._settings.folder_of(project) / "gradle.properties"
            self._loaded[project] = self._files.parse(path, parse_properties) or {}
        return self._loaded[project]
