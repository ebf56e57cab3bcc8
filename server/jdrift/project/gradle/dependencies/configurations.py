"""The `dependencies` and `configurations` blocks, and the classpaths of source sets."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from jdrift.project.gradle.calls import ADDERS, FILTERS, LOOPS, Call, CallEvaluator
from jdrift.project.gradle.dependencies.model import (
    ALL,
    Bucket,
    DependencyKind,
    DependencyRequest,
    configuration_of,
)
from jdrift.project.gradle.dependencies.notation import Notations, exclusion_in
from jdrift.project.gradle.source_sets import BY_NAME, SourceSets
from jdrift.project.gradle.state import Closure
from jdrift.project.gradle.values import NULL, Handle, Value, flattened, truth_of

USUAL_NAME = re.compile(
    r"(?:^|(?<=\w)(?=[A-Z]))(?i:implementation|api|compile|compileOnly|compileOnlyApi|runtimeOnly"
    r"|annotationProcessor|classpath)$|^shadow$"
)
_EXTENDS = {
    "compileClasspath": ("compileOnly", "implementation"),
    "runtimeClasspath": ("implementation", "runtimeOnly"),
    "apiElements": ("api", "compileOnlyApi"),
    "runtimeElements": ("implementation", "runtimeOnly"),
    "compileOnly": ("compileOnlyApi",),
    "implementation": ("api",),
    "api": ("compile",),
}
_ALSO_EXTENDS = {
    "implementation": ("providedCompile",),
    "compileClasspath": ("shadow",),
    "testImplementation": ("implementation", "shadow"),
    "testCompileOnly": ("compileOnlyApi",),
}
_RULES = frozenset(
    {"eachDependency", "dependencySubstitution", "capabilitiesResolution", "componentSelection",
     "withDependencies", "defaultDependencies", "components", "modules", "-=", "remove",
     "shouldResolveConsistentlyWith", "addAllLater", "addLater"}
)  # fmt: skip
_FINDERS = frozenset({*BY_NAME, "findByName", "getAt", "dependencyScope", "resolvable"})


class Configurations:
    """Keeps the module's own configurations, and every project's `classpath` of plugins."""

    def __init__(
        self, script: CallEvaluator, module: str, notations: Notations, source_sets: SourceSets
    ) -> None:
        self._script, self._module = script, module
        self._notations, self._source_sets = notations, source_sets
        self._buckets: dict[str, Bucket] = defaultdict(Bucket)
        self._declared: list[tuple[str, Handle]] = []
        self._for_all: list[tuple[Closure, str | None]] = []
        self.is_declaring = False

    def finish(self) -> dict[str, Bucket]:
        for closure, uncertainty in list(self._for_all):
            for classpath in self._classpaths():
                self._script.state.maybe(
                    uncertainty, partial(self._script.configure, closure, classpath)
                )
        for name, handle in self._declared:
            self._buckets[name].requests.append(self._notations[handle])
        for source_set in self._source_sets.names:
            for role, parents in _EXTENDS.items():
                bucket = self._buckets[configuration_of(source_set, role)]
                bucket.parents[:0] = (configuration_of(source_set, one) for one in parents)
        for name, parents in _ALSO_EXTENDS.items():
            self._buckets[name].parents += parents
        return dict(self._buckets)

    def declare(self, configuration: Handle, handles: list[Handle], where: str) -> Value:
        if self._takes_effect(configuration, where):
            self._declared += [(configuration.name, handle) for handle in handles]
        return Value(handles[0]) if len(handles) == 1 else NULL

    def add(self, name: str, request: DependencyRequest) -> None:
        self._declared.append((name, self._notations.add(request)))

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        project = owner.project
        match owner.kind, name:
            case "project", "dependencies" | "configurations":
                return Value(Handle(name, project))
            case "dependencies", "constraints":
                return Value(Handle("constraints", project))
            case "configurations", _ if self._may_be_a_configuration(project, name, where):
                return self._named(project, ALL if name == "all" else name)
            case "configuration", "name":
                return Value(owner.name)
            case "configuration", "canBeResolved" | "isCanBeResolved":
                return Value(owner.name.endswith("Classpath"))
            case "configuration", "resolutionStrategy" | "dependencies":
                return Value(owner)
            case "project", "sourceSets" if project != self._module:
                return Value(Handle("their source sets", project))
            case "their source sets", _:
                return Value(Handle("their source set", project, name))
            case "source set" | "their source set", "output":
                return Value(Handle("output", project, owner.name))
            case "output", "classesDirs":
                return Value(owner)
            case "source set", "compileClasspath" | "runtimeClasspath":
                return self._named(project, configuration_of(owner.name, name))
            case "source set", _ if name.endswith("ConfigurationName"):
                return Value(configuration_of(owner.name, name.removesuffix("ConfigurationName")))
        return None

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        match owner.kind, name:
            case "source set", "compileClasspath":
                classpath = Handle(
                    "configuration", owner.project, configuration_of(owner.name, name)
                )
                self._extend(classpath, [value], where)
            case "configuration", "extendsFrom":
                self._extend(owner, [value], where)
            case "configuration", "transitive" | "isTransitive" if truth_of(value) is not True:
                if owner.name.endswith("Classpath") and self._takes_effect(owner, where):
                    self._buckets[owner.name].is_transitive = False
            case "configuration", "forcedModules":
                self._force(owner, [value], where)
            case _:
                return owner.kind == "configuration"
        return True

    def send(self, owner: Handle, call: Call) -> Value | None:
        if owner.kind in ("dependencies", "constraints"):
            return self._send_to_handler(owner, call)
        if owner.kind == "configurations":
            return self._send_to_container(owner, call)
        if owner.kind == "configuration":
            return self._send_to_configuration(owner, call)
        if owner.kind == "their source sets" and call.name in BY_NAME and call.text:
            return self.read(owner, call.text, call.where)
        if owner.kind != "project" or call.name not in ("dependencies", "configurations"):
            return None
        return self.enter(Handle(call.name, owner.project), call.closure)

    def enter(self, block: Handle, closure: Closure | None) -> Value:
        before = self.is_declaring
        self.is_declaring = block.kind != "configurations" and block.project == self._module
        self._script.enter(Value(block), closure)
        self.is_declaring = before
        return Value(block)

    def _send_to_handler(self, owner: Handle, call: Call) -> Value | None:
        """Follows a call in a `dependencies` block. In a test suite, `owner.name` is the suite."""
        name = call.name
        if name == "constraints":
            return self.enter(Handle(name, owner.project, owner.name), call.closure)
        if name == "call":
            return self.enter(owner, call.closure)
        if name in ("components", "modules"):
            return self._not_followed(Handle("configuration", owner.project, ALL), call)
        if name in ("add", "addProvider"):
            named = call.first.data
            name = named.name if isinstance(named, Handle) else call.text or ""
            if not name:
                return self._not_followed(Handle("configuration", owner.project, ALL), call)
            call = replace(call, arguments=call.arguments[1:])
        elif not (name in self._buckets or USUAL_NAME.search(name)):
            return None
        handles = self._notations.of_call(
            call, DependencyKind.CONSTRAINT if owner.kind == "constraints" else None
        )
        name = configuration_of(owner.name or "main", name)
        return self.declare(Handle("configuration", owner.project, name), handles, call.where)

    def _send_to_container(self, owner: Handle, call: Call) -> Value | None:
        name, closure = call.name, call.closure
        if name in LOOPS and closure:
            if owner.project == self._module:
                self._for_all.append((closure, self._script.state.uncertainty))
            return NULL
        if name in FILTERS or (name == "named" and not call.arguments):
            ours = self._classpaths() if owner.project == self._module else []
            return self._script.call_on(Value(tuple(ours)), replace(call, name="findAll"))
        if name in _FINDERS and call.arguments:
            found = self._named(owner.project, call.text) if call.text else None
        else:
            found = self._named(owner.project, name) if closure and not call.arguments else None
        return found and self._script.enter(found, closure)

    def _send_to_configuration(self, owner: Handle, call: Call) -> Value | None:
        name = call.name
        if name == "exclude" and (rule := exclusion_in(call.arguments)):
            if self._takes_effect(owner, call.where):
                self._buckets[owner.name].exclusions |= rule
        elif name == "extendsFrom" or name in ADDERS:
            self._extend(owner, call.arguments, call.where)
        elif name == "force":
            self._force(owner, call.arguments, call.where)
        elif name in _RULES or name == "exclude":
            self._not_followed(owner, call)
        elif name in ("resolutionStrategy", "configure", "call") and call.closure:
            self._script.configure(call.closure, Value(owner))
        else:
            return None
        return Value(owner)

    def _extend(self, owner: Handle, values: list[Value], where: str) -> None:
        for value in flattened(values) if self._takes_effect(owner, where) else ():
            other = value.data
            if not (isinstance(other, Handle) and other.kind == "configuration"):
                for request in self._notations.requests_in(value, where):
                    self.add(owner.name, request)
                continue
            if is_ours := other.project == self._module:
                self._buckets[owner.name].parents.append(other.name)
            if not is_ours or other.name.lower().endswith("runtimeclasspath"):
                self.add(
                    owner.name,
                    DependencyRequest(problem=f"{where}: not all of {other.name} is read"),
                )

    def _force(self, owner: Handle, values: list[Value], where: str) -> None:
        requests = self._notations.requests_in(Value(tuple(values)), where)
        forced = (replace(one, kind=DependencyKind.RULE, is_forced=True) for one in requests)
        self.declare(owner, list(map(self._notations.add, forced)), where)

    def _not_followed(self, owner: Handle, call: Call) -> Value:
        if owner.project == self._module:
            problem = f"{call.where}: {call.name} is not followed"
            self.add(owner.name, DependencyRequest(kind=DependencyKind.RULE, problem=problem))
        return NULL

    def _takes_effect(self, configuration: Handle, where: str) -> bool:
        """What may not happen is left out, so that no library is offered that may not be there."""
        if configuration.project != self._module and configuration.name != "classpath":
            return False
        if uncertainty := self._script.state.uncertainty:
            self.add(
                configuration.name, DependencyRequest(problem=f"{where} is left out: {uncertainty}")
            )
        return not uncertainty

    def _may_be_a_configuration(self, project: str, name: str, where: str) -> bool:
        """In `configurations { … }`, a bare name creates one, unless it is a class or property."""
        return name[:1].islower() and not self._script.read(Handle("project", project), name, where)

    def _named(self, project: str, name: str) -> Value:
        self._buckets.setdefault(name, Bucket())
        return Value(Handle("configuration", project, name))

    def _classpaths(self) -> list[Value]:
        names = [
            configuration_of(one, "compileClasspath") for one in sorted(self._source_sets.names)
        ]
        return [self._named(self._module, name) for name in (*names, "apiElements")]
