"""Statements and declarations."""

from jdrift.project.gradle.expressions import END, ExpressionParser, parameter_names
from jdrift.project.gradle.tokens import ScriptToken
from jdrift.project.gradle.tree import NOTHING, Node, call, invocation, member

_MODIFIERS = frozenset(
    {"public", "private", "protected", "internal", "static", "final", "abstract", "open",
     "override", "const", "inline", "lateinit", "data", "companion"}
)  # fmt: skip
_STARTS_AN_ARGUMENT = frozenset({"name", "number", "string"})


class Parser(ExpressionParser):
    def statements(self) -> tuple[Node, ...]:
        found = []
        while self.peek() is not END:
            if not self.accept(";"):
                found.append(self.statement())
        return tuple(found)

    def statement(self) -> Node:
        self._skip_modifiers()
        token, following = self.peek(), self.peek(1)
        word, line = token.text, token.line
        if token.kind == "{":
            return Node("block", "", line, self.within(self.take()).statements())
        if word in ("if", "for", "while", "catch") and following.kind == "(":
            self.at += 2
            return self._controlled(word, self.within(following), line)
        if self.at_switch():
            self.at += 1 if following.kind == "{" else 2
            return Node("opaque", "", line, self.statement().parts)
        if self.accept("try", "finally"):
            return self.statement()
        if self.accept("return"):
            if self.accept("@"):  # a label
                self.take()
            ended = self.peek().starts_line or self.peek().text == ";"
            return Node("return", "", line, (NOTHING if ended else self.expression(),))
        if word in ("class", "object", "interface", "enum") and following.kind in ("name", "{"):
            while self.peek() is not END and self.peek().kind != "{":
                if self.take() is not token and self.peek().starts_line and self.kotlin:
                    return NOTHING
            return Node("class", following.text, line, self.within(self.take()).statements())
        if self.accept("import", "package"):
            while not self.peek().starts_line and not self.accept(";"):
                self.take()
            return NOTHING
        return self._declaration() or self._command()

    def _skip_modifiers(self) -> None:
        while True:
            if self.accept("@"):
                self.take()
                while self.accept(".", ":"):
                    self.take()
                self.at += self.peek().kind == "(" and not self.peek().after_space
            elif self.peek().text in _MODIFIERS and self.peek(1).kind == "name":
                if self.peek(2).text == "=" and not self.kotlin:
                    return  # `final x = 1`: the modifier stands for the type
                self.take()
            else:
                return

    def _controlled(self, keyword: str, header: "Parser", line: int) -> Node:
        body = self.statement()
        if keyword == "if":
            self.at += self.peek().text == ";" and self.peek(1).text == "else"
            otherwise = self.statement() if self.accept("else") else NOTHING
            return Node("if", "", line, (header.expression(), body, otherwise))
        while keyword == "for" and header.peek() is not END:
            name = header.take().text
            if header.accept("in", ":"):
                return call(header.expression(), "each", line, Node("closure", name, line, (body,)))
        return Node("opaque", "", line, (body,))

    def _declaration(self) -> Node | None:
        start, first = self.at, self.peek()
        if first.kind != "name" or (self.kotlin and first.text not in ("val", "var", "fun")):
            return None
        if self.kotlin:
            self.take()
        else:
            self._skip_type()
        self.skip_type_arguments()
        name, extends = self.take(), ""
        while self.kotlin and self.accept("."):
            name, extends = self.take(), name.text
        if name.kind == "name" and not name.starts_line:
            typed = first.text in ("def", "var", "val", "fun", "void", "int", "boolean")
            if self.peek().kind == "(" and (typed or first.text[0].isupper()):
                return self._function(name, extends)
            if self.kotlin and self.accept(":"):
                self._skip_type()
            if self.kotlin and self.peek().text == "get" and self.peek(1).kind == "(":
                return self._getter(name, extends)
            if self.accept("by"):
                return Node("delegated", name.text, name.line, (self.expression(),))
            if self.accept("="):
                return Node("declare", name.text, name.line, (self._whole(self.expression()),))
            if typed:
                return Node("declare", name.text, name.line, (Node("opaque", "", name.line),))
        self.at = start
        return None

    def _function(self, name: ScriptToken, extends: str) -> Node:
        names = " ".join(parameter_names(self.take().inside))
        if self.accept(":", "throws"):
            self._skip_type()
        has_body = self.accept("=") or self.peek().kind == "{"
        closure = Node("closure", names, name.line, (self.statement() if has_body else NOTHING,))
        return Node("function", name.text, name.line, (closure, Node("text", extends, name.line)))

    def _getter(self, name: ScriptToken, extends: str) -> Node:
        self.take()
        closure = self._function(name, extends).parts[0]
        if extends:
            return Node("getter", name.text, name.line, (closure,))
        return Node("declare", name.text, name.line, (call(closure, "call", name.line),))

    def _skip_type(self) -> None:
        self.take()
        while self.accept("."):
            self.take()
        self.skip_type_arguments()
        self.at += self.peek().kind == "[" and not self.peek().inside
        self.at += self.kotlin and self.peek().text == "?"

    def _command(self) -> Node:
        """An expression, or calls without parentheses: `id 'x' version '1' apply false`."""
        node = self.expression()
        if node.kind in ("name", "member", "string") and self._argument_follows():
            node = invocation(node, self._bare_arguments())
        while node.kind == "call" and self.peek().kind == "name" and self._argument_follows():
            callee = member(node, self.take().text, node.line)
            node = invocation(callee, self._bare_arguments()) if self.peek() is not END else callee
        if node.kind == "call" and node.text == "apply" and node.parts[-1].text == "false":
            return Node("unapplied", "", node.line, node.parts[:1])
        if node.kind == "assign":
            return Node("assign", "", node.line, (node.parts[0], self._whole(node.parts[1])))
        return node

    def _argument_follows(self) -> bool:
        token = self.peek()
        return token.kind in _STARTS_AN_ARGUMENT and not token.starts_line and token.text != "else"

    def _bare_arguments(self) -> list[Node]:
        found = [self.operand()]
        while self.accept(","):
            found.append(self.operand())
        return found

    def _whole(self, value: Node) -> Node:
        """Half an expression must not pass for its value."""
        ended = self.peek().starts_line or self.peek().text in (";", ",", "else")
        return value if ended else Node("opaque", "", value.line)
