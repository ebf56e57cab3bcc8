"""Java's language features, the levels that have them, and how each is recognised."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from jdrift.java import feature_marks as marks
from jdrift.java.availability import ApiAvailability, Target
from jdrift.java.feature_marks import Mark, first, keyword, matching, whole
from jdrift.java.resolve.expressions import Expressions


@dataclass(frozen=True)
class Feature:
    name: str
    availability: ApiAvailability
    nodes: str
    """The kinds of syntax node in which it can appear, separated by spaces."""
    mark: Mark = first
    """Finds the part of such a node that shows it, if the node has the feature."""


def _since(
    java: int | None, preview: int | None = None, removed: int | None = None
) -> ApiAvailability:
    return ApiAvailability(java, preview, removed)


_NAMES = "identifier type_identifier"
_NUMBERS = " ".join(
    [f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")]
    + ["decimal_floating_point_literal", "hex_floating_point_literal"]
)
_LITERALS = "escape_sequence character_literal"
_ANNOTATIONS = "annotation marker_annotation"
_CALLS = "method_invocation object_creation_expression"
_MEMBERS = "field_declaration method_declaration class_declaration static_initializer"
_NESTED_TYPES = "enum_declaration interface_declaration"

# fmt: off
FEATURES = [
    Feature("strictfp",                          _since(2),             "strictfp"),
    Feature("assert",                            _since(4),             "assert_statement", marks.assertion),
    Feature("generics",                          _since(5),             "type_arguments type_parameters"),
    Feature("an annotation",                     _since(5),             f"{_ANNOTATIONS} annotation_type_declaration", whole),
    Feature("an enum",                           _since(5),             "enum_declaration", keyword("enum")),
    Feature("a for-each loop",                   _since(5),             "enhanced_for_statement", keyword(":")),
    Feature("varargs",                           _since(5),             "spread_parameter", keyword("...")),
    Feature("a static import",                   _since(5),             "import_declaration", keyword("static")),
    Feature("a hexadecimal float",               _since(5),             "hex_floating_point_literal"),
    Feature("autoboxing",                        _since(5),             f"variable_declarator assignment_expression {_CALLS}", marks.boxing),
    Feature("`enum` as a name",                  _since(1, removed=5),  _NAMES, matching("enum")),
    Feature("@Override of an interface's method", _since(6),            "marker_annotation", marks.interface_override),
    Feature("the diamond",                       _since(7),             "type_arguments", matching(r"<\s*>")),
    Feature("try with resources",                _since(7),             "resource_specification", whole),
    Feature("multi-catch",                       _since(7),             "catch_type", keyword("|")),
    Feature("a binary literal",                  _since(7),             "binary_integer_literal"),
    Feature("an underscore in a number",         _since(7),             _NUMBERS, matching(".*_.*")),
    Feature("a switch on a string",              _since(7),             "switch_expression switch_label", marks.string_switch),
    Feature("a lambda",                          _since(8),             "lambda_expression", keyword("->")),
    Feature("a method reference",                _since(8),             "method_reference", keyword("::")),
    Feature("a default or static interface method", _since(8),          "method_declaration", marks.interface_method("default", "static")),
    Feature("an intersection cast",              _since(8),             "cast_expression", keyword("&")),
    Feature("a type annotation",                 _since(8),             _ANNOTATIONS, marks.type_annotation),
    Feature("a repeated annotation",             _since(8),             _ANNOTATIONS, marks.repeated_annotation),
    Feature("a receiver parameter",              _since(8),             "receiver_parameter", whole),
    Feature("capturing a variable that is not final", _since(8),        "identifier", marks.captured_variable),
    Feature("a module",                          _since(9),             "module_declaration", keyword("module")),
    Feature("a private interface method",        _since(9),             "method_declaration", marks.interface_method("private")),
    Feature("a variable as a resource",          _since(9),             "resource", marks.existing_resource),
    Feature("the diamond on an anonymous class", _since(9),             "object_creation_expression", marks.anonymous_diamond),
    Feature("`var`",                             _since(10),            "type_identifier", marks.inferred_type),
    Feature("`var` in a lambda's parameters",    _since(11),            "formal_parameter", marks.var_parameter),
    Feature("a switch expression",               _since(14, preview=12), "switch_expression", marks.switch_as_value),
    Feature("an arrow in a switch",              _since(14, preview=12), "switch_rule", keyword("->")),
    Feature("several values in a case",          _since(14, preview=12), "switch_label", keyword(",")),
    Feature("`yield`",                           _since(14, preview=13), "yield_statement", marks.yield_value),
    Feature("a text block",                      _since(15, preview=13), "string_literal", matching('""".*')),
    Feature("the escape \\s",                    _since(15, preview=14), _LITERALS, matching(r"'?\\s'?")),
    Feature("a record",                          _since(16, preview=14), "record_declaration", keyword("record")),
    Feature("a pattern in instanceof",           _since(16, preview=14), "instanceof_expression", marks.field("name")),
    Feature("a local enum or interface",         _since(16, preview=15), _NESTED_TYPES, marks.local_type),
    Feature("a static member of an inner class", _since(16),            f"{_MEMBERS} {_NESTED_TYPES}", marks.static_in_inner_class),
    Feature("a sealed type",                     _since(17, preview=15), "sealed non-sealed permits"),
    Feature("a pattern in a case",               _since(21, preview=17), "switch_label", marks.case_pattern),
    Feature("`case null`",                       _since(21, preview=17), "switch_label", keyword("null_literal")),
    Feature("a switch on any object",            _since(21, preview=17), "switch_expression", marks.object_switch),
    Feature("a guard",                           _since(21, preview=19), "guard"),
    Feature("a record pattern",                  _since(21, preview=19), "instanceof_expression switch_label", marks.record_pattern),
    Feature("a qualified enum constant in a case", _since(21),          "switch_label", marks.qualified_enum_case),
    Feature("a string template",                 _since(None, preview=21, removed=23), "template_expression", marks.field("template_argument")),
    Feature("an unnamed variable or pattern",    _since(22, preview=21), f"underscore_pattern {_NAMES}", marks.underscore),
    Feature("a method outside a class",          _since(25, preview=21), "method_declaration", marks.top_level),
    Feature("a statement before this() or super()", _since(25, preview=22), "constructor_body", marks.constructor_prologue),
    Feature("a module import",                   _since(25, preview=23), "import_declaration", matching(r"import\s+module\s+\w.*")),
    Feature("a primitive pattern",               _since(None, preview=23), "instanceof_expression type_pattern switch_expression", marks.primitive_pattern),
]
# fmt: on


class FeatureCheck:
    def __init__(self, target: Target) -> None:
        self._lacking: dict[str, list[Feature]] = {}
        language = target.language
        for feature in FEATURES:
            for kind in () if feature.availability.includes(language) else feature.nodes.split():
                self._lacking.setdefault(kind, []).append(feature)

    def lacking_in(self, node: Node, types: Expressions) -> Iterator[tuple[Feature, Node]]:
        """The features of this node that the target lacks, and the part that shows each."""
        for feature in self._lacking.get(node.type, ()):
            if (mark := feature.mark(node, types)) is not None:
                yield feature, mark
