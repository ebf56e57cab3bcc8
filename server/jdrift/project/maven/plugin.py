"""The compiler plugin's entry in a pom, and Maven's rules for laying one entry over another."""

from dataclasses import dataclass, field, replace

from jdrift.project.xml import XmlElement

COMPILER = "maven-compiler-plugin"
_NO_CONFIGURATION = XmlElement("configuration")


@dataclass(frozen=True)
class Execution:
    goals: frozenset[str] = frozenset()
    phase: XmlElement | None = None
    configuration: XmlElement = _NO_CONFIGURATION

    def over(self, base: "Execution") -> "Execution":
        configuration = merged(self.configuration, base.configuration)
        return Execution(self.goals | base.goals, self.phase or base.phase, configuration)


@dataclass(frozen=True)
class Plugin:
    version: XmlElement | None = None
    configuration: XmlElement = _NO_CONFIGURATION
    executions: dict[str, Execution] = field(default_factory=dict)

    def over(self, base: "Plugin") -> "Plugin":
        executions = base.executions | {
            name: execution.over(base.executions.get(name, Execution()))
            for name, execution in self.executions.items()
        }
        configuration = merged(self.configuration, base.configuration)
        return Plugin(self.version or base.version, configuration, executions)


LIFECYCLE = Plugin(
    executions={
        "default-compile": Execution(frozenset({"compile"})),
        "default-testCompile": Execution(frozenset({"testCompile"})),
    }
)


def compiler_among(entries: list[XmlElement], artifact: str, inherited: bool) -> Plugin:
    """Later entries win. With `inherited`, only what a parent passes on."""
    plugin = Plugin()
    for entry in entries:
        if entry.text_of("artifactId") == artifact:
            plugin = _plugin(entry, inherited).over(plugin)
    return plugin


def _plugin(entry: XmlElement, inherited: bool) -> Plugin:
    passed_on = entry.text_of("inherited") or "true"
    executions = {
        node.text_of("id") or "default": Execution(
            frozenset(goal.text for goal in node.find_all("goals", "goal")),
            node.find("phase"),
            node.find("configuration") or _NO_CONFIGURATION,
        )
        for node in entry.find_all("executions", "execution")
        if not inherited or (node.text_of("inherited") or passed_on) == "true"
    }
    if inherited and passed_on != "true":
        return Plugin(executions=executions)
    configuration = entry.find("configuration") or _NO_CONFIGURATION
    return Plugin(entry.find("version"), configuration, executions)


def overrides(node: XmlElement) -> bool:
    return node.attributes.get("combine.self") == "override"


def merged(top: XmlElement, base: XmlElement) -> XmlElement:
    if overrides(top):
        return top
    # An empty element does not clear what it inherits.
    value = base if base.text and not top.text else top
    attributes = base.attributes | top.attributes
    if attributes.get("combine.children") == "append":
        return replace(value, children=base.children + top.children, attributes=attributes)
    namesakes: dict[str, list[XmlElement]] = {}
    for child in reversed(base.children):
        namesakes.setdefault(child.name, []).append(child)
    own_names = {child.name for child in top.children}
    children = [
        merged(child, namesakes[child.name].pop()) if namesakes.get(child.name) else child
        for child in top.children
    ]
    children += [child for child in base.children if child.name not in own_names]
    return replace(value, children=tuple(children), attributes=attributes)
