"""A name that is begun is finished from the symbol table and the project, whatever the model says."""

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Choice, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from support.odds import OddsModel
from support.scripted import CURSOR, write_files

FILES = {
    "old/.jdrift.toml": "java = 8",
    "old/app/Crate.java": "package app; class Crate { private int gramsInside; int netMass() { return 0; } void relabel(String text) {} }",
    "old/app/Shelf.java": "package app; import java.util.concurrent.ConcurrentSkipListMap; class Shelf { ConcurrentSkipListMap<String, Crate> a, b; ConcurrentSkipListMap<String, Crate> c; }",
    "old/app/Tag.java": "package app; import other.GTIN; import java.security.cert.X509Certificate; class Tag { GTIN a; GTIN b; X509Certificate c; X509Certificate d; }",
    "old/other/GTIN.java": "package other; public class GTIN {}",
    "old/other/Hidden.java": "package other; class Hidden { Hidden a; Hidden b; Hidden c; }",
    "new/.jdrift.toml": "java = 17",
    "new/app/Fresh.java": "package app; class Fresh { void f() { var a = 1; var b = 2; StackWalker c; StackWalker d; } }",
}
YARD = """package app;
import java.util.*;
class Yard {
    private final List<Crate> waitingCrates = new ArrayList<>();
    private static final int MOST_CRATES = 9, LIMIT = 3;
    private final List<Object> cases = new ArrayList<>();
    private int moves;
    private void f(Crate crate) {
        recountEverything();
        {body}
    }
    {member}
}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    (index := ProjectIndex(write_files(tmp_path_factory.mktemp("names"), FILES))).refresh()
    return index


def suggest(project, body="", member="", automatic=True):
    """The model has no opinion."""
    source = YARD.replace("{body}", body).replace("{member}", member)
    place = Target(8), project.root / "old/app/Yard.java", project
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR), automatic, *place)
    return Completer.local(OddsModel({}), [Ablation.CACHE, Ablation.CONTEXT]).complete(request)


def likeliest(suggestion):
    def rank(one):
        [odds] = (value for name, value in one.features.items() if name.startswith("log odds"))
        return odds, len(one.words)

    return max(suggestion.options, key=rank).choice if suggestion.options else Choice("")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("crate.rel▮", "abel"),
        ("int n = crate.net▮", "Mass()"),
        ("if (crate.net▮) {}", "Mass()"),
        ("waitingCrates.stream().map(Crate::net▮);", "Mass"),
        ("waitingCrates.removeI▮", ""),  # one letter saves nothing
        ("waitingCrates.spl▮;", "iterator()"),
        ("if (crate instanceof Map.En▮) {}", "try"),
        ("Crate b▮", ""),
        ("wai▮", "tingCrates"),
        ("moves = MO▮", "ST_CRATES"),
        ("moves = Math.max(moves, LIM▮);", "IT"),
        ("moves = moves > 0 ? Integer.MAX▮", "_VALUE"),
        ("moves = moves > 0 ? crate.net▮;", "Mass()"),
        ("cases.add(moves > 0 ? crate.net▮);", "Mass()"),
        ("moves = moves > 0 ? Math.abs(crate.net▮)", "Mass()"),
        ("moves = moves > 0\n ? crate.net▮\n : 1;", "Mass()"),
        ("Comparable<?> all = crate.toS▮;", "tring()"),
        ("if (moves > 0) crate.net▮", "Mass()"),
        ("if (moves > 0) {} else if (moves < 0) moves = Math.abs(crate.net▮)", "Mass()"),
        ("for (int i = crate.net▮)", "Mass()"),
        ("for (int i = 0; i < crate.net▮)", "Mass()"),
        ("for (int i = 0; i < 9; i += crate.net▮) {}", "Mass()"),
        ("for (Object one : waitingCrates.toAr▮)", "ray"),
        ("try {\n moves = crate.net▮\n }", "Mass()"),
        ("try {\n moves = crate.net▮\n } // why\n finally {}", "Mass()"),
        ("do {\n try {\n if (crate.net▮) {}\n }\n }", "Mass()"),
        ("crate.gra▮", ""),
        ("waitingCrates.getFi▮", ""),
        ("waitingCrates.rever▮", ""),
        ("pri▮", ""),
        ("imp▮", ""),
        ("moves = ret▮", ""),
        ("Hid▮", ""),
        # Only the module at Java 17 has these.
        ("v▮", ""),
        ("StackWa▮", ""),
    ],
)
def test_in_a_method(project, body, expected):
    assert likeliest(suggest(project, body)).text == expected


@pytest.mark.parametrize(
    ("body", "rest"),
    [("int n = crate.net▮", "Mass()"), ("Collections.synchronizedNavigableS▮", "et")],
)
def test_the_only_name_that_is_left_comes_on_request_since_the_ides_list_has_it(
    project, body, rest
):
    assert suggest(project, body, automatic=False).text == rest
    assert suggest(project, body, automatic=True).text == ""


@pytest.mark.parametrize(
    ("body", "rest", "imported"),
    [
        ("Concurrent▮", "SkipListMap", "java.util.concurrent.ConcurrentSkipListMap"),
        ("cases.add(Concurrent▮);", "SkipListMap", "java.util.concurrent.ConcurrentSkipListMap"),
        ("X509C▮", "ertificate", "java.security.cert.X509Certificate"),
        ("GT▮", "IN", "other.GTIN"),
    ],
)
def test_a_class_comes_with_its_import(project, body, rest, imported):
    assert likeliest(suggest(project, body)) == Choice(rest, (imported,))


def test_a_method_that_is_called_but_not_yet_written(project):
    assert likeliest(suggest(project, member="private void rec▮")).text == "ountEverything"
