"""Test suites: `testing { suites { … } }`."""

from dataclasses import replace
from functools import partial

from jdrift.project.gradle.calls import LOOPS, Call, CallEvaluator
from jdrift.project.gradle.dependencies.configurations import Configurations
from jdrift.project.gradle.dependencies.known_plugins import chosen_elsewhere
from jdrift.project.gradle.dependencies.model import DependencyRequest, configuration_of
from jdrift.project.gradle.source_sets import BY_NAME, SourceSets
from jdrift.project.gradle.state import Closure
from jdrift.project.gradle.values import NULL, Handle, Value, text_of

_FRAMEWORKS = {
    "useJUnitJupiter": ("org.junit.jupiter", "junit-jupiter"),
    "useJUnit": ("junit", "junit"),
    "useTestNG": ("org.testng", "testng"),
    "useSpock": ("org.spockframework", "spock-core"),
    "useKotlinTest": ("org.jetbrains.kotlin", "kotlin-test-junit5"),
}


class Suites:
    def __init__(
        self,
        script: CallEvaluator,
        module: str,
        configurations: Configurations,
        source_sets: SourceSets,
    ) -> None:
        self._script, self._module = script, module
        self._configurations, self._source_sets = configurations, source_sets
        self._frameworks: dict[str, DependencyRequest | None] = {"test": None}
        self._for_all: list[tuple[Closure, str | None]] = []

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self._frameworks)

    def finish(self) -> None:
        for closure, uncertainty in list(self._for_all):
            for name in list(self._frameworks):
                self._script.state.maybe(
                    uncertainty, partial(self._script.enter, self._suite(name), closure)
                )
        for name, framework in self._frameworks.items():
            if framework:
                self._configurations.add(configuration_of(name, "implementation"), framework)

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        match owner.kind, name:
            case ("project", "testing") | ("testing", "suites") if owner.project == self._module:
                return Value(Handle(name, owner.project))
            case "suites", _ if name in self._frameworks:
                return self._suite(name)
            case "suite", "dependencies":
                return Value(Handle(name, owner.project, owner.name))
            case "suite", "sources":
                return self._source_sets.add(owner.name)
            case "suite", "name":
                return Value(owner.name)
        return None

    def send(self, owner: Handle, call: Call) -> Value | None:
        name = call.name
        if owner.kind == "suite" and name in _FRAMEWORKS:
            self._frameworks[owner.name] = self._framework(call)
            return NULL
        if owner.kind == "suites" and name in (*LOOPS, "withType"):
            if call.closure:
                self._for_all.append((call.closure, self._script.state.uncertainty))
            return Value(owner)
        found = self.read(owner, name, call.where)
        if owner.kind == "suites" and name in BY_NAME and call.text:
            found = self._suite(call.text)
        elif owner.kind == "suites" and call.type == "JvmTestSuite":
            found = self._suite(name)
        elif owner.kind == "suite" and name in ("configure", "call"):
            found = Value(owner)
        elif call.type == "TestingExtension":
            found = self.read(Handle("project", owner.project), "testing", call.where)
        return self._script.enter(found, call.closure) if found else None

    def _suite(self, name: str) -> Value:
        self._frameworks.setdefault(
            name, chosen_elsewhere(*_FRAMEWORKS["useJUnitJupiter"], "Gradle")
        )
        self._source_sets.add(name)
        return Value(Handle("suite", self._module, name))

    def _framework(self, call: Call) -> DependencyRequest:
        if uncertainty := self._script.state.uncertainty:
            return DependencyRequest(problem=f"{call.where} is left out: {uncertainty}")
        plain = self._script.call_on(call.first, replace(call, name="get", arguments=[]))
        if version := text_of(plain or NULL):
            return DependencyRequest(*_FRAMEWORKS[call.name], version)
        return chosen_elsewhere(*_FRAMEWORKS[call.name], "Gradle")
