"""Restores Java's spacing for a model that writes tokens joined by spaces."""

from jdrift.java.lexer import is_name, tokens, trailing_name
from jdrift.java.sites import Site

_NOTHING_BEFORE = frozenset({".", ",", ";", ")", "]", "[", "::", "..."})
_NOTHING_AFTER = frozenset({".", "(", "[", "!", "~", "@", "::"})
_SPACED_KEYWORDS = frozenset(
    {"if", "for", "while", "catch", "switch", "try", "synchronized", "return", "throw", "case"}
    | {"else", "assert", "yield"}
)
_BEFORE_A_BODY = frozenset({")", "->", "else", "try", "finally", "do"})
_AFTER_A_BODY = frozenset({"else", "catch", "finally", "while"})
_IN_TYPE_ARGUMENTS = frozenset({",", ".", "?", "[", "]", "&"})


def restore_spacing(text: str, site: Site) -> str:
    written = tokens(text)
    words = [*site.statement, *(token.text for token in written)]
    angles = _type_brackets(words)
    result, end = "", 0
    for index, token in enumerate(written, len(site.statement)):
        gap = text[end : token.start]
        continues_name = (
            not end and not gap and trailing_name(site.before) and token.text[0].isalnum()
        )
        if "\n" not in gap and index and not continues_name:
            gap = "\n" if _starts_line(words, index) else " " * _spaced(words, index, angles)
        result += gap + token.text
        end = token.end
    return result


def _starts_line(words: list[str], index: int) -> bool:
    left, right = words[index - 1], words[index]
    if left == "{":
        return index > 1 and words[index - 2] in _BEFORE_A_BODY
    if left == "}":
        return right == "}" or (is_name(right) and right not in _AFTER_A_BODY)
    last_brace = max((at for at in range(index) if words[at] == "{"), default=0)
    statement = words[last_brace:index]
    return left == ";" and statement.count("(") <= statement.count(")")


def _spaced(words: list[str], index: int, angles: set[int]) -> bool:
    left, right = words[index - 1], words[index]
    if right in _NOTHING_BEFORE or left in _NOTHING_AFTER or index in angles:
        return False
    if index - 1 in angles:
        return left == ">" and right != "(" and not _is_method_type_argument(words, index, angles)
    if right == "(" and is_name(left):
        return left in _SPACED_KEYWORDS
    if right in ("++", "--") and _ends_operand(words, index - 1):
        return False
    if left in ("+", "-", "++", "--"):
        would_merge = left == right[0]  # `- -a` is not `--a`
        return would_merge or _ends_operand(words, index - 2)  # else it is a prefix
    if right == ":":
        return not _ends_a_label(words, index)
    return not (left == ">" and right in (">", ">="))  # the lexer splits shifts


def _ends_operand(words: list[str], index: int) -> bool:
    if index < 0:
        return False
    word = words[index]
    if word in ("++", "--"):
        return _ends_operand(words, index - 1)
    return (word[-1].isalnum() or word[-1] in "_$)]\"'") and word not in _SPACED_KEYWORDS


def _ends_a_label(words: list[str], index: int) -> bool:
    """Whether the colon is that of `case 1:`, `default:` or `outer:`."""
    start = max((at + 1 for at in range(index) if words[at] in (";", "{", "}", ":")), default=0)
    label = words[start:index]
    if label[:1] == ["case"]:
        return "?" not in label
    return len(label) == 1 and (words[start - 1 : start] != [":"] or label == ["default"])


def _is_method_type_argument(words: list[str], index: int, angles: set[int]) -> bool:
    """As in `List.<String>of`."""
    depth = 0
    for at in sorted((at for at in angles if at < index), reverse=True):
        depth += 1 if words[at] == ">" else -1
        if not depth:
            return words[at - 1] == "."
    return False


def _type_brackets(words: list[str]) -> set[int]:
    """The positions of each `<` and `>` that encloses types."""
    found: set[int] = set()
    pending: list[int] = []
    for index, word in enumerate(words):
        if word == "<" and index and (words[index - 1][0].isupper() or words[index - 1] == "."):
            pending.append(index)
        elif word == ">" and pending:
            found |= {pending.pop(), index}
        elif not (is_name(word) or word in _IN_TYPE_ARGUMENTS):
            pending.clear()
    return found
