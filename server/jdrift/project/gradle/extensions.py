"""The extensions that plugins add to a project, and whether a project has one."""

from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.plugins import ANDROID, Plugins
from jdrift.project.gradle.values import NULL, Branches, Handle, Value, truth_of, unknown

EXTENSIONS = {
    **dict.fromkeys(("java", "JavaPluginExtension", "JavaPluginConvention"), "java"),
    **dict.fromkeys(("kotlin", "KotlinJvmProjectExtension", "KotlinProjectExtension"), "kotlin"),
    **dict.fromkeys(("android", "LibraryExtension", "ApplicationExtension"), "android"),
    **dict.fromkeys(("BaseExtension", "CommonExtension", "AppExtension"), "android"),
    "BaseAppModuleExtension": "android",
    "VersionCatalogsExtension": "catalogs",
    "JavaToolchainService": "toolchains",
    "SourceSetContainer": "source sets",
}
_ADDED_BY = {
    "android": ANDROID,
    "java": "java-base",
    "sourceSets": "java-base",
    "compileJava": "java",
}
_FINDERS = frozenset(
    {("project", "findProperty"), ("extensions", "findByName"), ("extensions", "findByType")}
)


class Extensions:
    def __init__(self, script: CallEvaluator, plugins: Plugins) -> None:
        self._script, self._plugins = script, plugins

    def send(self, owner: Handle, call: Call) -> Value | None:
        method, project = (owner.kind, call.name), owner.project
        if method == ("project", "android") and call.closure:
            # Some plugin has brought Android's, though perhaps one that was not read.
            self._plugins.apply(project, Value(ANDROID), call.where)
        if method != ("project", "hasProperty") and method not in _FINDERS:
            return None
        name = call.text or call.type
        name = EXTENSIONS.get(name, name) if call.name == "findByType" else name
        if name not in _ADDED_BY:
            return None
        applied = self._plugins.has(project, _ADDED_BY[name], call.where)
        truth, reason = truth_of(applied), f"the project may or may not have {name}"
        if call.name == "hasProperty":
            return unknown(reason, call.where) if truth is None else Value(truth)
        found = self._script.read(Handle("project", project), name, call.where) or NULL
        if truth is None and name == "android":
            return Value(Branches((found, NULL), reason))
        return NULL if truth is False else found
