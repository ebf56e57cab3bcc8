"""One run of the compiler plugin: which sources it takes, and at which level."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from jdrift.project.level import JABEL, JABEL_OPTION, Level, java_number
from jdrift.project.maven.conventions import version_key
from jdrift.project.maven.model import EffectivePom
from jdrift.project.maven.plugin import Execution, merged, overrides
from jdrift.project.maven.properties import PropertyValue
from jdrift.project.maven.tycho import PACKAGINGS
from jdrift.project.memo import cached_property
from jdrift.project.osgi import MANIFEST
from jdrift.project.xml import XmlElement

_FIRST_PLUGIN_WITH_RELEASE = (3, 6)
_DEFAULT_SOURCE_SINCE = {(2, 3): 5, (3, 8): 6, (3, 9): 7, (3, 11): 8}
_OPTIONS = {
    "release": ("--release",),
    "source": ("-source", "--source"),
    "target": ("-target", "--target"),
    "encoding": ("-encoding",),
}
_SET_BY_THE_MACHINE = ("java.", "env.")


@dataclass(frozen=True)
class CompilerExecution:
    model: EffectivePom
    configuration: XmlElement
    of_tests: bool

    @property
    def roots(self) -> list[Path]:
        listed = self.configuration.find("compileSourceRoots")
        usual = self.model.build["testSourceDirectory" if self.of_tests else "sourceDirectory"]
        nodes = (listed.children or [listed]) if listed else []
        return [self.model.path(node) for node in nodes if node.text] or [self.model.path(usual)]

    def patterns(self, kind: str) -> list[str]:
        """Its `includes` or `excludes`."""
        name = f"test{kind.title()}" if self.of_tests else kind
        return [node.text for node in self.configuration.find_all(name, "*")]

    def level(self) -> Level:
        release, source = self._release(), self._setting("source")
        if not (value := release or source):
            return self.model.bundle_level or self._unstated()
        level = self._level_from(value)
        return (
            level.with_syntax(java_number(source.text)) if source and self._has_jabel() else level
        )

    def target(self) -> int | None:
        """What `-target` asks of the JDK. It is not passed beside a release."""
        value = None if self._release() else self._setting("target")
        return java_number(value.text) if value else None

    def charset(self) -> str | None:
        values = (
            self._option("encoding"),
            self._parameter("encoding", property_prefix=""),
            self.model.properties.get("project.build.sourceEncoding"),
        )
        return next((value.text for value in values if value and not value.undefined), None)

    def _release(self) -> PropertyValue | None:
        if () < self._plugin_version() < _FIRST_PLUGIN_WITH_RELEASE:
            return None
        value = self._setting("release")
        return None if value and self._is_left_unset(value) else value

    def _setting(self, name: str) -> PropertyValue | None:
        return self._option(name) or self._test_parameter(name) or self._parameter(name)

    def _has_jabel(self) -> bool:
        processors = self.configuration.find_all("annotationProcessorPaths", "*", "artifactId")
        return JABEL in (*self.model.dependencies, *(node.text for node in processors)) or any(
            argument.text == JABEL_OPTION for argument in self._arguments
        )

    def _parameter(
        self, name: str, property_prefix: str = "maven.compiler."
    ) -> PropertyValue | None:
        node = self.configuration.find(name)
        if node and (node.text or overrides(node)):
            value: PropertyValue | None = self.model.properties.expand(node)
        else:
            value = self.model.properties.get(property_prefix + name)
        return value if value and value.text else None

    def _test_parameter(self, name: str) -> PropertyValue | None:
        value = self._parameter(f"test{name.title()}") if self.of_tests else None
        return None if value and self._is_left_unset(value) else value

    def _is_left_unset(self, value: PropertyValue) -> bool:
        """Maven reads an undefined property as null, but we may not have seen its definition."""
        name = value.undefined
        return bool(name and not name.startswith(_SET_BY_THE_MACHINE) and not self._unread)

    @property
    def _unread(self) -> str | None:
        return self.model.lineage.unread

    @cached_property
    def _arguments(self) -> list[PropertyValue]:
        def own(name: str) -> list[XmlElement]:
            for_tests = self.configuration.find_all(f"testC{name[1:]}") if self.of_tests else []
            return for_tests or self.configuration.find_all(name)

        nodes = own("compilerArgument")
        for pair in (pair for node in own("compilerArguments") for pair in node.children):
            nodes.append(XmlElement("", f"-{pair.name} {pair.text}", pair.place))
        for listed in self.configuration.find_all("compilerArgs"):
            nodes += listed.children or [listed]
        return [
            PropertyValue(word, value.trail)
            for value in map(self.model.properties.expand, nodes)
            for word in re.split(r"[\s=,]+", value.text)
        ]

    def _option(self, name: str) -> PropertyValue | None:
        """Arguments follow the plugin's own on javac's command line, where the last one wins."""
        pairs = pairwise(self._arguments)
        values = [value for option, value in pairs if option.text in _OPTIONS[name]]
        return values[-1] if values else None

    def _preview(self) -> bool:
        switch = self._parameter("enablePreview")
        return (switch is not None and switch.text.lower() == "true") or any(
            argument.text == "--enable-preview" for argument in self._arguments
        )

    def _level_from(self, value: PropertyValue) -> Level:
        place, java = value.trail[-1], java_number(value.text)
        convention = self.model.lineage.convention
        if java is None:
            reason = self._why_unusable(value)
            return Level(None, reason, problem=None if value.undefined else reason)
        if convention and convention.place in value.trail:
            place += f" (by the convention of {self._unread}, which was not read)"
        elif self._unread:
            place += f" (the parent {self._unread} was not read)"
        return Level(java, place, self._preview())

    def _why_unusable(self, value: PropertyValue) -> str:
        place, name = value.trail[-1], value.undefined
        if name is None:
            return f"{place} gives '{value.text[:40]}', which is not a Java level"
        if self._unread:
            return f"{place} needs ${{{name}}}, and {self._missing_parent()}"
        return f"{place} needs ${{{name}}}, which no pom defines"

    def _missing_parent(self) -> str:
        return (
            f"the parent {self._unread} is not in the local Maven repository "
            "(building the project once puts it there)"
        )

    def _plugin_version(self) -> tuple[int, ...]:
        node = self.model.compiler.version
        return version_key(self.model.properties.expand(node).text) if node else ()

    def _unstated(self) -> Level:
        silent = f"{self.model.lineage.poms[0].path} sets neither release nor source"
        if self.model.packaging in PACKAGINGS:
            silent += f", and {MANIFEST} requires no execution environment"
        return Level(None, f"{silent}, and {self._missing_parent()}" if self._unread else silent)

    def plugin_default(self) -> Level | None:
        """Known only if the plugin's version is pinned, and no pom might say otherwise."""
        if self.model.packaging == "pom":  # It only passes the version on.
            return None
        node, version = self.model.compiler.version, self._plugin_version()
        levels = [java for since, java in _DEFAULT_SOURCE_SINCE.items() if since <= version]
        if not node or not levels or self._unread or self.level() != self._unstated():
            return None
        pinned = self.model.properties.expand(node)
        remark = f"the default of maven-compiler-plugin {pinned.text}"
        return Level(levels[-1], f"{pinned.trail[-1]} ({remark})", self._preview())


def compilations(model: EffectivePom, goal: str) -> list[CompilerExecution]:
    """Executions are told by their goal, since the default ones may be replaced."""
    return [
        compilation_of(model, execution, goal)
        for execution in model.compiler.executions.values()
        if goal in execution.goals and _runs(model, execution)
    ]


def compilation_of(model: EffectivePom, execution: Execution, goal: str) -> CompilerExecution:
    configuration = merged(execution.configuration, model.compiler.configuration)
    return CompilerExecution(model, configuration, of_tests=goal == "testCompile")


def _runs(model: EffectivePom, execution: Execution) -> bool:
    phase = model.properties.expand(execution.phase).text if execution.phase else "compile"
    skipped = "true" in map(execution.configuration.text_of, ("skipMain", "skip"))
    # People unbind an execution with any word that is not a phase: none, never, disabled.
    return not skipped and bool(
        re.search("compile|sources|classes|package|test|^(validate|initialize|verify)$", phase)
    )
