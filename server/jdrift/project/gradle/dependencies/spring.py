"""The `dependencyManagement` block of Spring's plugin."""

from dataclasses import replace

from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.dependencies.model import DependencyRequest, Management
from jdrift.project.gradle.dependencies.notation import Notations
from jdrift.project.gradle.values import NULL, Handle, Value, named_argument, text_of, truth_of

_BLOCK = "dependency management"
_EXTENSION = "DependencyManagementExtension"
_SETTINGS = frozenset({"applyMavenExclusions", "generatedPomCustomization", "resolutionStrategy"})


class DependencyManagement:
    def __init__(self, script: CallEvaluator, module: str, notations: Notations) -> None:
        self._script, self._module, self._notations = script, module, notations
        self._boms: list[DependencyRequest] = []
        self._entries: list[DependencyRequest] = []
        self._properties: dict[str, str] = {}
        self._applies_exclusions = True

    def finish(self, first_boms: list[DependencyRequest], properties: dict[str, str]) -> Management:
        boms, overrides = [*first_boms, *self._boms], properties | self._properties
        return Management(boms, self._entries, overrides, self._applies_exclusions)

    @property
    def is_used(self) -> bool:
        return bool(self._boms or self._entries)

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        is_named = (owner.kind, name) == ("project", "dependencyManagement")
        return Value(Handle(_BLOCK, owner.project)) if is_named else None

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        if owner == Handle(_BLOCK, self._module) and name == "applyMavenExclusions":
            self._applies_exclusions = truth_of(value) is not False
        return owner.kind == _BLOCK

    def send(self, owner: Handle, call: Call) -> Value | None:
        """Within a `dependencySet`, the handle's name is its `group:version`."""
        block, name = Handle(_BLOCK, owner.project), call.name
        if owner.kind in ("project", "extensions"):
            if name != "dependencyManagement" and not call.type.endswith(_EXTENSION):
                return None
        elif owner.kind != _BLOCK:
            return None
        elif name == "dependencySet":
            parts = [named_argument(call.arguments, key) or NULL for key in ("group", "version")]
            block = replace(block, name=call.text or ":".join(text_of(one) or "" for one in parts))
        elif name == "mavenBom":
            self._add(self._boms, replace(call, closure=None))
        elif name == "bomProperty" and call.text:
            self._properties[call.text] = text_of(call.arguments[-1]) or "${computed}"
        elif name in ("dependency", "entry"):
            group, _, version = owner.name.partition(":")
            if name == "entry" and call.text and version:
                call = replace(call, arguments=[Value(f"{group}:{call.text}:{version}")])
            return self._add(self._entries, call)
        elif name in _SETTINGS:
            self.write(owner, name, call.first, call.where)
            return NULL
        elif name not in ("imports", "dependencies"):
            if call.closure:
                self._entries.append(
                    DependencyRequest(problem=f"{call.where}: {name} is not followed")
                )
            return NULL if call.closure else None
        if call.closure and owner.project == self._module:
            self._script.configure(call.closure, Value(block))
        return Value(block)

    def _add(self, requests: list[DependencyRequest], call: Call) -> Value:
        if uncertainty := self._script.state.uncertainty:
            requests.append(DependencyRequest(problem=f"{call.where} is left out: {uncertainty}"))
        else:
            requests += (self._notations[handle] for handle in self._notations.of_call(call))
        return NULL
