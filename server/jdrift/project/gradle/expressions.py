"""Expressions, read tolerantly: what is not understood becomes an opaque node."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from jdrift.project.gradle.project_lists import folded
from jdrift.project.gradle.tokens import ScriptToken, is_kotlin
from jdrift.project.gradle.tree import NOTHING, Node, call, invocation, member
from jdrift.project.gradle.values import Value

END = ScriptToken("end", "", 0, starts_line=True)

_LOOSEST_FIRST = ("to", "||", "&&", "== != === !== =~ ==~", "< > <= >= in is instanceof", "?:",
                  "<< .. ..< | & ^", "+ -", "* / %", "as")  # fmt: skip
_BINDING = {op: rank for rank, ops in enumerate(_LOOSEST_FIRST, 1) for op in ops.split()}
_MAY_START_A_LINE = frozenset({"||", "&&", "?:"})
_IN_TYPES = frozenset({".", ",", "?", "*", "<", ">"})
_LONGEST_TYPE = 40


class ExpressionParser(ABC):
    def __init__(self, path: Path, tokens: tuple[ScriptToken, ...]) -> None:
        self.path, self.tokens, self.at = path, tokens, 0
        self.kotlin = is_kotlin(path)

    @abstractmethod
    def statement(self) -> Node: ...

    @abstractmethod
    def statements(self) -> tuple[Node, ...]: ...

    def peek(self, ahead: int = 0) -> ScriptToken:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def take(self) -> ScriptToken:
        self.at += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> bool:
        found = self.peek().text in texts
        self.at += found
        return found

    def at_switch(self) -> bool:
        has_body = "{" in (self.peek(1).kind, self.peek(2).kind)
        return has_body and self.peek().text in ("when", "switch")

    def within(self, group: ScriptToken) -> Self:
        return type(self)(self.path, group.inside)

    def expression(self) -> Node:
        left, line = self._binary(0), self.peek().line
        if not self.kotlin and self.accept("?"):
            then = self.expression()
            self.accept(":")
            return Node("if", "", line, (left, then, self.expression()))
        if self.accept("="):
            return Node("assign", "", left.line, (left, self.expression()))
        if self.peek().text in ("+=", "-=", "*=", "/="):
            return call(left, self.take().text, line, self.expression())
        return left

    def operand(self) -> Node:
        """An argument or an item, perhaps with a name."""
        token = self.peek()
        if self.peek(1).text == ("=" if self.kotlin else ":"):
            key = Node("text", self.take().text, token.line) if token.kind == "name" else None
            key = key or self._primary()
            self.take()
            return Node("pair", "", token.line, (key, self.expression()))
        return self.expression()

    def operands(self) -> list[Node]:
        found = []
        while self.peek() is not END and not self.accept(":"):
            item = self.operand()
            while self.peek() is not END and self.peek().text != ",":
                item = Node("opaque", "", item.line, (self.expression(),))
            self.take()
            found.append(item)
        return found

    def skip_type_arguments(self) -> list[Node]:
        """Passes `<A, B>` if that is next, and gives its last name."""
        depth = 0
        for ahead in range(_LONGEST_TYPE if self.peek().text == "<" else 0):
            token = self.peek(ahead)
            is_bound = self.kotlin and token.text == ":"
            if token.kind != "name" and token.text not in _IN_TYPES and not is_bound:
                break
            depth += (token.text == "<") - (token.text == ">")
            if not depth:
                self.at += ahead + 1
                return [Node("name", self.peek(-2).text, token.line)]
        return []

    def _binary(self, floor: int) -> Node:
        left = self._postfix()
        while True:
            token = self.peek()
            negated = token.text == "!" and self.peek(1).text == "in"
            name = "in" if negated else token.text
            rank = _BINDING.get(name, 0) if token.kind != "string" else 0
            if rank <= floor or (token.starts_line and name not in _MAY_START_A_LINE):
                return left
            if name in ("to", "is") and not self.kotlin:
                return left
            self.at += 1 + negated
            right = self._binary(0 if name == "?:" and not self.kotlin else rank)
            if name == "to":
                left = Node("pair", "", token.line, (left, right))
            elif name == "as":
                self.at += self.kotlin and self.peek().text == "?"
            else:
                left = call(left, name, token.line, right)
                left = call(left, "!", token.line) if negated else left

    def _postfix(self) -> Node:
        node = self._primary()
        while True:
            types, token = self.skip_type_arguments(), self.peek()
            if token.text in (".", "?.", "*.", "::"):
                self.take()
                name = self._primary() if self.peek().kind == "string" else None
                text = (name.literal or "?") if name else self.take().text
                if text != "class":
                    node = member(node, text, token.line)
                    node = _as_closure(node) if token.text == "::" else node
            elif token.kind == "{" and self._takes_closure(node):
                closure = self._primary()
                if node.kind == "call" and not _ends_in_two_closures(node):
                    node = Node("call", node.text, node.line, (*node.parts, closure))
                else:
                    node = invocation(node, [*types, closure])
            elif token.starts_line:
                return node
            elif token.kind == "(":
                node = invocation(node, [*self.within(self.take()).operands(), *types])
                node = folded(node, self.path)
            elif token.kind == "[":
                node = call(node, "[]", token.line, *self.within(self.take()).operands())
            elif self.accept("++", "--"):
                node = Node("assign", "", token.line, (node, Node("opaque", "", token.line)))
            elif not self.accept("!!"):
                return node

    def _takes_closure(self, node: Node) -> bool:
        return not self.peek().starts_line or node.kind in ("name", "member", "call")

    def _primary(self) -> Node:
        is_if = self.peek().text == "if" and self.peek(1).kind == "("
        if is_if or self.peek().text == "try" or self.at_switch():
            return self.statement()
        token = self.take()
        line = token.line
        if self.path.suffix == ".java" and self.accept("->"):
            names = " ".join(parameter_names(token.inside or (token,)))
            return Node("closure", names, line, (self.statement(),))
        if token.text == "new" or (token.text == "?" and self.kotlin):
            return self._primary()
        if token.kind in ("name", "number"):
            return Node(token.kind, token.text, line)
        if token.kind == "string":
            return Node("string", "", line, tuple(map(self._piece, token.inside)))
        if token.kind == "(":
            is_cast = self.peek().kind in ("name", "[") and not self.peek().starts_line
            if is_cast and len(token.inside) == 1 and token.inside[0].text[:1].isupper():
                return self._postfix()
            return self._piece(token)
        if token.kind == "[" and [inner.text for inner in token.inside] == [":"]:
            return Node("constant", "", line, value=Value({}))
        if token.kind == "[":
            return folded(Node("list", "", line, tuple(self.within(token).operands())), self.path)
        if token.kind == "{":
            return self._closure(token)
        if token.text in ("!", "-", "~"):
            return call(self._postfix(), token.text, line)
        return self._postfix() if token.text == "*" else Node("opaque", "", line)

    def _piece(self, token: ScriptToken) -> Node:
        if token.kind == "text":
            return Node("text", token.text, token.line)
        found = self.within(token).operands() or [NOTHING]
        return found[0] if len(found) == 1 else Node("opaque", "", token.line)

    def _closure(self, group: ScriptToken) -> Node:
        body, names = self.within(group), []
        for count, token in enumerate(group.inside):
            if token.text == "->":
                body.at, names = count + 1, parameter_names(group.inside[:count])
            if token.kind != "name" and token.text not in _IN_TYPES and token.text != ":":
                break
        block = Node("block", "", group.line, body.statements())
        return Node("closure", " ".join(names), group.line, (block,))


def _ends_in_two_closures(node: Node) -> bool:
    """No more are added, since each would copy all the others."""
    return all(part.kind == "closure" for part in node.parts[-2:])


def _as_closure(reference: Node) -> Node:
    """`Type::method` as `{ Type.method(it) }`."""
    body = invocation(reference, [Node("name", "it", reference.line)])
    return Node("closure", "", reference.line, (body,))


def parameter_names(tokens: tuple[ScriptToken, ...]) -> list[str]:
    """Of `a, b`, `Type a, Type b = 1` or `a: Type, b: Type`."""
    names, name, depth, named = [], "", 0, False
    for token in tokens:
        depth += (token.text == "<") - (token.text == ">")
        if token.text == "," and not depth:
            names.append(name)
            name, named = "", False
        elif token.text in (":", "="):
            named = True
        elif token.kind == "name" and not named:
            name = token.text
    return [*names, name] if name else names
