"""A logger for this class, declared as the other classes declare theirs."""

import re
from collections import Counter
from collections.abc import Iterator

from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.owner import Owner, remembered
from jdrift.completion.derived.signature import split_lead
from jdrift.java import flags
from jdrift.java.lexer import words

_PATTERNS = "Logger _ =", "Log _ =", "InternalLogger _ =", "FluentLogger _ ="
_DECLARATION = re.compile(
    r"[a-z ]*[\w.]+ \w+ = [A-Z]\w*\.\w+\((?:\w+\.class(?:\.getName\(\))?|getClass\(\))?\);"
)


def declarations(owner: Owner, lead: tuple[str, ...], rest: str) -> Iterator[RuleOption]:
    """With the modifiers and the name that the user gave it."""
    for option in _usual(owner):
        modifiers, declaration = split_lead(option.text)
        type_, name, value = declaration.split(" ", 2)
        if "static" in lead and "getClass" in value:
            continue
        name = found[1] if (found := re.match(r"[\w.]+\s+(\w+)[\s=]", rest)) else name
        left = modifiers[len(lead) :] if modifiers[: len(lead)] == lead else ()
        left = () if rest[:1].isupper() else left
        facts = {"is_static": "static" in lead, "has_type": type_[:3] in rest}
        text = " ".join([*left, type_, name, value])
        yield from continuing(rest, [option.continued(text, **facts)])


@remembered
def _usual(owner: Owner) -> list[RuleOption]:
    has_one = any(one.lower() in ("log", "logger") for one in owner.declaration.field_names)
    if has_one or not owner.name or (owner.is_nested and not owner.is_a(flags.STATIC)):
        return []
    nearby = owner.precedents.like(*_PATTERNS)
    texts = [re.sub(r"\w+(?=\.class)", owner.name, one.text.replace("\n", " ")) for one in nearby]
    options = []
    for text, count in Counter(filter(_DECLARATION.fullmatch, texts)).items():
        is_used = f"{text.partition(' =')[0].split()[-1]}." in owner.code
        facts = {"habit": count / len(nearby), "is_used": is_used, "is_first": not owner.above}
        imports = nearby[texts.index(text)].imports_of(words(text))
        options.append(RuleOption("logger.declaration", text, facts, imports))
    return options
