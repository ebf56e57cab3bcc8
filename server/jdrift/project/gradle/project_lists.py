"""Lists of projects, reduced so that a module does not follow every other module's entry."""

from pathlib import Path

from jdrift.project.gradle.tree import IMPLICIT, Node, call
from jdrift.project.gradle.values import Value

LIST_MAKERS = frozenset({"listOf", "mutableListOf", "arrayListOf", "arrayOf", "setOf"})


def folded(node: Node, path: Path) -> Node:
    """A list of strings as a constant, and one of projects as `[…].collect { project(it) }`."""
    items = _items_of(node)
    paths = [_project_path(item) for item in items]
    are_projects = all(paths)
    strings = list(filter(None, paths)) if are_projects else items
    if not items or any(string.literal is None for string in strings):
        return node
    values = tuple(Value(string.literal, f"{path}:{string.line}") for string in strings)
    constant = Node("constant", "", node.line, value=Value(values, f"{path}:{node.line}"))
    if not are_projects:
        return constant
    body = call(IMPLICIT, "project", node.line, Node("name", "it", node.line))
    return call(constant, "collect", node.line, Node("closure", "", node.line, (body,)))


def configured_by(statement: Node) -> set[str] | None:
    """The names in `project(':x') { … }` or `configure([project(':x'), …]) { … }`."""
    if not _is_call(statement, "project", "configure") or len(statement.parts) != 3:
        return None
    target = statement.parts[1]
    if statement.text == "configure" and target.text == "collect" and len(target.parts) == 2:
        listed, closure = target.parts
        if listed.value is None or not isinstance(listed.value.data, tuple):
            return None
        pattern = _path_pattern(closure)
        return {_name_in(pattern, item) for item in listed.value.data} if pattern else None
    path = target if statement.text == "project" else _project_path(target)
    return {last_name(path.literal)} if path and path.literal else None


def narrowed(items: tuple[Value, ...], closure: Node, names: set[str]) -> tuple[Value, ...]:
    """The items, less those that `{ project(":$it") … }` turns into a project of another name."""
    if not (pattern := _path_pattern(closure)):
        return items
    return tuple(
        item for item in items if not isinstance(item.data, str) or _name_in(pattern, item) in names
    )


def last_name(project: str) -> str:
    """Empty for the root."""
    return project.rstrip(":").rpartition(":")[2]


def _name_in(pattern: list[str | None], item: Value) -> str:
    return last_name("".join([str(item.data) if piece is None else piece for piece in pattern]))


def _path_pattern(closure: Node) -> list[str | None] | None:
    """If all it does is to name one project: that path's pieces, with None for the parameter."""
    body = closure
    while body.kind in ("closure", "block") and len(body.parts) == 1:
        body = body.parts[0]
    if closure.kind != "closure" or not _is_call(body, "project") or len(body.parts) < 2:
        return None
    pieces: list[str | None] = []
    waiting = [body.parts[1]]
    while waiting:
        node = waiting.pop()
        if node.kind == "string" or (node.kind, node.text) == ("call", "+"):
            waiting += reversed(node.parts)
        elif node.kind == "text" or (node.kind, node.text) == ("name", closure.text or "it"):
            pieces.append(node.text if node.kind == "text" else None)
        else:
            return None
    return pieces


def _items_of(node: Node) -> list[Node]:
    if _is_call(node, *LIST_MAKERS):
        return list(node.parts[1:])
    return list(node.parts) if node.kind == "list" else []


def _project_path(node: Node) -> Node | None:
    return node.parts[1] if _is_call(node, "project") and len(node.parts) == 2 else None


def _is_call(node: Node, *names: str) -> bool:
    return node.kind == "call" and node.text in names and node.parts[0] is IMPLICIT
