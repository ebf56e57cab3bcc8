"""Whatever is in the list of providers is checked, given its imports and ranked like the rest."""

import pytest

from jdrift.completion import providers
from jdrift.completion.candidate import Candidate
from jdrift.completion.completer import Completer
from jdrift.completion.request import Choice, Request
from jdrift.java.availability import Target


@pytest.mark.parametrize(
    ("text", "java", "choices"),
    [
        ('List.of("a");', 17, [Choice('List.of("a");', ("java.util.List",))]),
        ('List.of("a");', 8, []),
        ('"a".nothing();', 17, []),
        ('"a" "b";', 17, []),
        ('"AKIA' + 'QWERTYUIOPASDFGH";', 17, []),
    ],
)
def test_a_new_provider(monkeypatch, text, java, choices):
    def broken(analysis):
        raise ValueError

    def fixed(analysis):
        yield Candidate.by_rule("fixed", text, 0.9)

    monkeypatch.setattr(providers, "PROVIDERS", [broken, fixed])
    before = "class A {\n    Object f() {\n        return "
    request = Request(f"{before}\n    }}\n}}\n", len(before), target=Target(java))
    assert list(Completer.local(None).complete(request).choices) == choices


@pytest.mark.parametrize(("name", "is_offered"), [("A", True), ("B", False)])
def test_no_provider_offers_the_constructor_of_another_class(monkeypatch, name, is_offered):
    text, before = f"{name}() {{ notify(); }}", "class A {\n    public "
    monkeypatch.setattr(providers, "PROVIDERS", [lambda _: [Candidate.by_rule("fixed", text, 0.9)]])
    suggestion = Completer.local(None).complete(Request(f"{before}\n}}\n", len(before)))
    assert (suggestion.text == text) == is_offered
