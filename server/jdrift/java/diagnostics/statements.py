"""Whether a statement, or a label, may stand where it does."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.lexer import is_identifier
from jdrift.java.resolve.conversions import is_assignable, is_numeric
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import has_flag, hierarchy_of
from jdrift.java.resolve.references import MemberReference
from jdrift.java.resolve.switches import is_an_expression, labels_of, selector_of
from jdrift.java.syntax import (
    BODY_OWNERS,
    CLASS_BODIES,
    TYPE_DECLARATIONS,
    field_text,
    modifier,
    parts,
    text_of,
)
from jdrift.java.types import VOID, sure

_WITH_AN_EFFECT = frozenset(
    {"assignment_expression", "update_expression", "method_invocation"}
    | {"object_creation_expression", "switch_expression"}
)
_NEEDING_BRACES = frozenset(
    {"if_statement", "while_statement", "for_statement", "enhanced_for_statement"}
)


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    if node.type == "switch_label":
        yield from _wrong_labels(node, insertion)
    elif node.type in TYPE_DECLARATIONS:
        yield from _misnamed(node, insertion)
    elif node.type.endswith(
        ("_statement", "_declaration", "_constructor_invocation")
    ) and insertion.writes_some_of(node):
        if node.type == "return_statement":
            yield from _wrong_return(node, insertion)
        elif insertion.is_whole(node) and (reason := _misplaced(node, insertion.types)):
            yield Diagnostic(reason, node.start_byte, node.end_byte)


def _misnamed(declaration: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    name, path = declaration.child_by_field_name("name"), insertion.classes.classpath.path
    is_top_level = declaration.parent == insertion.tree.root_node
    if not (name and path and is_top_level and modifier(declaration, "public")):
        return
    is_ours = name.start_byte >= insertion.start and insertion.writes_some_of(name)
    if is_ours and is_identifier(path.stem) and text_of(name) != path.stem:
        error = Diagnostic.at(name, f"it has to be called {path.stem}")
        yield error._replace(replacement=path.stem)


def _misplaced(node: Node, types: Expressions) -> str | None:
    parent, *around = types.names.around(node)
    if node.type == "expression_statement" and parts(node)[0].type not in _WITH_AN_EFFECT:
        is_result = parent.type == "switch_rule" and is_an_expression(around[1])
        return None if is_result else "it is not a statement"
    if node.type == "expression_statement" and parts(node)[0].type == "assignment_expression":
        return _pointless_assignment(parts(node)[0], parent, types)
    if node.type == "explicit_constructor_invocation" and node.children[0].type == "this":
        own = [
            types.local_type(one.child_by_field_name("name") or one)
            for one in parts(around[0].child_by_field_name("parameters"))
        ]
        fitting = types.use(node).fitting
        return (
            "it calls itself"
            if len(fitting) == 1 and all(own) and fitting[0].member.parameters == (*own,)
            else None
        )
    if node.type == "local_variable_declaration" and parent.type in _NEEDING_BRACES:
        return None if parent.child_by_field_name("init") == node else "a declaration needs braces"
    return None


def _pointless_assignment(assignment: Node, block: Node, types: Expressions) -> str | None:
    target, value = parts(assignment)[0], parts(assignment)[-1]
    if field_text(assignment, "operator") == "=" and target.text == value.text:
        return "it assigns a variable to itself"
    if block.type != "constructor_body" or not (name := _final_field(target, types)):
        return None
    others = (parts(one)[0] for one in parts(block) if one.type == "expression_statement")
    targets = (
        parts(one)[0] for one in others if one.type == "assignment_expression" and one != assignment
    )
    return (
        f"{name} is assigned twice"
        if any(_final_field(one, types) == name for one in targets)
        else None
    )


def _final_field(target: Node, types: Expressions) -> str | None:
    is_own = target.type == "field_access" and target.children[0].type == "this"
    found = (
        types.use(target)
        if is_own
        else types.variable(target)
        if target.type == "identifier"
        else None
    )
    field = found.named[0].member if isinstance(found, MemberReference) and found.named else None
    return field.name if field and field.flags & flags.FINAL else None


def _wrong_return(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    types, keyword = insertion.types, node.children[0]
    around = types.names.around(node)
    depth = next((at for at, one in enumerate(around) if one.type in BODY_OWNERS), None)
    if depth is None:
        return
    in_a_value = any(
        one.type == "switch_expression" and is_an_expression(one) for one in around[:depth]
    )
    if in_a_value or around[depth].type in (*CLASS_BODIES, "compact_constructor_declaration"):
        if insertion.writes_some_of(keyword):
            error = Diagnostic.at(keyword, "there can be no `return` here")
            yield error._replace(replacement="yield ") if in_a_value else error
        return
    wanted, value = types.inference.returned(node), next(iter(parts(node)), None)
    if wanted == VOID and value and insertion.writes_some_of(value):
        yield Diagnostic("it returns no value", keyword.end_byte, value.start_byte + 1)
    elif wanted not in (None, VOID) and not value and insertion.is_whole(node):
        yield Diagnostic(f"it must return a {wanted}", keyword.end_byte, node.end_byte)


def _wrong_labels(label: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    types = insertion.types
    rule, block, switch, *_ = *types.names.around(label), None, None, None
    if not (rule and block and switch and switch.type == "switch_expression"):
        return
    mark = label.next_sibling
    if (
        mark
        and insertion.writes_some_of(mark)
        and any(one.type != rule.type for one in parts(block))
    ):
        yield Diagnostic("`:` and `->` cannot be mixed", mark.start_byte, mark.end_byte)
    for value in parts(label) or label.children[:1]:
        is_constant = insertion.writes_some_of(value) and value.type not in ("pattern", "guard")
        if is_constant and (reason := _wrong_constant(value, switch, types)):
            yield Diagnostic.at(value, reason)


def _wrong_constant(value: Node, switch: Node, types: Expressions) -> str | None:
    selector, name = sure(selector_of(switch, types)), text_of(value)
    if any(other != value and other.text == value.text for other in labels_of(switch)):
        return f"{name} is a label already"
    if selector is None or name in ("null", "default"):
        return None
    if value.type == "identifier" and has_flag(selector, flags.ENUM):
        enum = hierarchy_of(selector).ancestors[0].declaration
        exists = any(one.flags & flags.ENUM for one in enum.fields(name))
        return None if exists or not enum.is_complete else f"{selector} has no {name}"
    # A simple name may be a constant of an enum that is not known.
    given = sure(types.type_of(value)) if value.type != "identifier" else None
    is_right = (
        not given or is_assignable(given, selector) or (is_numeric(given) and is_numeric(selector))
    )
    return None if is_right else f"{given} is not a {selector}"
