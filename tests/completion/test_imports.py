"""A suggestion brings the imports of the names in it. A real jar has namesakes, and javac judges."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.ranking import shipped_ranker
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.import_lines import import_edits
from jdrift.java.lexer import words
from support.odds import OddsModel
from support.scripted import CURSOR, write_files

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")

LIBRARY = {
    "jpa.ManyToOne": "@interface ManyToOne {}",
    "jpa.Column": "@interface Column { String name(); }",
    "jpa.Query": "interface Query {}",
    "jpa.Id": "@interface Id {}",
    "jpa.Entity": "@interface Entity {}",
    "jpa.Transactional": "@interface Transactional {}",
    "jpa.Table": "@interface Table { Index[] indexes(); }",
    "jpa.Index": "@interface Index {}",
    "web.Role": "interface Role { String getRolename(); }",
    "web.Status": "enum Status { OK }",
    "web.Limits": "class Limits { public static final int MaxSize = 1, minSize = 0; }",
    "data.Id": "@interface Id {}",
    "data.Query": "@interface Query { String value(); }",
    "data.Param": "@interface Param {}",
    "data.Sort": "class Sort { public static class Order { public static Order asc() { return null; } } }",
    "data.Kinds": "@interface Kinds { @interface Kind {} }",
    "data.Media": "class Media { public static final String PLAIN_TEXT = null; }",
    "tx.Transactional": "@interface Transactional { boolean readOnly(); }",
    "orm.mapping.ManyToOne": "class ManyToOne {}",
    "orm.mapping.Column": "class Column {}",
    "orm.mapping.List": "class List {}",
    "orm.mapping.Map": "class Map {}",
    "orm.mapping.Sort": "enum Sort {}",
    "orm.tree.Duration": "class Duration {}",
    "orm.tree.UUID": "@interface UUID {}",
    "orm.internal.Collections": "class Collections { public static Object emptyList() { return null; } }",
    "orm.shaded.Strings": "class Strings { public static boolean isBlank(String s) { return true; } }",
    "text.Strings": "class Strings { public static boolean isBlank(String s) { return true; } }",
    "log.Logger": "interface Logger { void note(); }",
    "log.Loggers": "class Loggers { public static Logger named(String name) { return null; } }",
    "org.junit.jupiter.api.Assertions": "class Assertions { public static void assertTrue(boolean b) {} }",
    "org.assertj.core.api.Assertions": "class Assertions { public static Object assertThat(Object o) { return o; } }",
    "org.mockito.Mockito": "class Mockito { public static Object when(Object o) { return o; } public static String startsWith(String s) { return s; } }",
    "org.mockito.BDDMockito": "class BDDMockito extends Mockito { public static Object given(Object o) { return o; } }",
    "org.hamcrest.Matchers": "class Matchers { public static Object startsWith(String s) { return s; } }",
}
# Lines of a class's body, each with the imports that it needs. The cursor is put in the one with ¶.
MEMBERS = {
    "¶@ManyToOne\nObject owner;": "jpa.ManyToOne",
    '¶@Column(name = "a")\nString label;': "jpa.Column",
    '¶@Query("all")\nvoid all() {}': "data.Query",
    "¶@Kinds.Kind\nint kind;": "data.Kinds",
    "¶@Transactional(readOnly = true)\nvoid read() {}": "tx.Transactional",
    "¶void find(@Param String name) {\n}": "data.Param",
    "¶private List<UUID> keys;": "java.util.List, java.util.UUID",
    "¶Map.Entry<String, Duration> entry;": "java.util.Map, java.time.Duration",
    '¶Logger log = Loggers.named("a");\n{ log.note(); }': "log.Logger, log.Loggers",
    "LocalDate today() {\n¶return LocalDate.now();\n}": "java.time.LocalDate",
    "List<String> none() {\n¶return Collections.emptyList();\n}": "java.util.List, java.util.Collections",
    "Object key() {\n¶return UUID.randomUUID().toString();\n}": "java.util.UUID",
    "Duration pause(Duration other) {\n¶return Duration.ofSeconds(1).plus(other);\n}": "java.time.Duration",
    "void order() {\n¶Sort.Order order = Sort.Order.asc();\n}": "data.Sort",
    'void blank() {\n¶boolean b = Strings.isBlank("");\n}': "text.Strings",
    "void stub() {\n¶when(given(this)).toString();\n}": "static org.mockito.Mockito.when, static org.mockito.BDDMockito.given",
    "void check() {\n¶Assertions.assertThat(this).toString();\n}": "org.assertj.core.api.Assertions",
    "void verify() {\n¶assertTrue(true);\n}": "static org.junit.jupiter.api.Assertions.assertTrue",
    "Object slot() {\n¶return new Shelf.Slot();\n}": "shop.Shelf",
}
FOLDER = "src/test/java"


def source(name, imports, members):
    header = "".join(f"import {one};\n" for one in sorted(imports))
    return f"package app;\n{header}\nclass {name} {{\n{members}\n}}\n"


def simple(imported):
    return imported.rpartition(".")[2]


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    sources = {
        f"{name.replace('.', '/')}.java": f"package {name.rpartition('.')[0]}; public {code}"
        for name, code in LIBRARY.items()
    }
    folder = write_files(tmp_path_factory.mktemp("library"), sources)
    subprocess.run(["javac", "-d", "out", *sources], cwd=folder, check=True)
    return Path(shutil.make_archive(folder / "library", "zip", folder / "out")).rename(
        folder / "library.jar"
    )


@pytest.fixture
def project(jar, tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path / "home"))
    shelf = "package shop; public class Shelf { public static class Slot {} }"
    root = write_files(tmp_path / "shop", {f"{FOLDER}/shop/Shelf.java": shelf})
    (index := ProjectIndex(root)).classpaths.give(root, True, (jar,))
    index.refresh()
    return index


def add_neighbour(project, imports, members=""):
    write_files(project.root, {f"{FOLDER}/app/B.java": source("B", imports, members)})
    project.refresh()


def suggest(project, text, says, automatic=True, java=17):
    """`says` maps what the model may write at the cursor to its probability."""
    typed = text.partition(CURSOR)[0].rpartition("\n")[2].lstrip()
    model = OddsModel({typed + rest: chance for rest, chance in says.items()})
    place = Target(java), project.root / FOLDER / "app/A.java", project
    request = Request(text.replace(CURSOR, ""), text.index(CURSOR), automatic, *place)
    return Completer.local(model, [Ablation.CACHE, Ablation.CONTEXT]).complete(request)


def models(chance, rest):
    """One that writes the rest, one that is lost after some word, and one with no opinion."""
    ends = [found.end() for found in re.finditer(r"\w+\W", rest)] or [len(rest)]
    sure = rest[: chance.choice([ends[0], chance.choice(ends)])]
    return {f"{rest}\n": 1}, {sure + letter: 0.05 for letter in "abcdefghijklmnopqrst"}, {}


def accepted(project, chance, member):
    """For each text that may be shown: the file once it is accepted and the user has typed on."""
    needed = set(MEMBERS[member].split(", "))
    above, line, below = re.fullmatch(r"([^¶]*)¶([^\n]*)(.*)", member, re.DOTALL).groups()
    name = chance.choice(list(re.finditer("|".join(map(simple, sorted(needed))), line)))
    cut = name.start() + chance.choice([0, 2, 3, len(name[0]) + 2])
    typed, rest = line[:cut], line[cut:]
    # The file has the imports of its other lines, but never that of a name in this line.
    present = {one for one in needed if simple(one) not in words(line)}
    text = source("A", present, f"{above}{typed}{CURSOR}{below}")
    for says in models(chance, rest) if rest else ():
        for option in suggest(project, text, says, automatic=chance.random() < 0.7).options:
            choice = option.choice
            names = words(typed + choice.text)
            if not option.has_warnings and words(line)[: len(names)] == names:
                # The user imports what they type afterwards, and what they had typed in full.
                offered = set(words(choice.text)) | {names[len(words(typed)) - 1]}
                own = {one for one in needed if simple(one) not in offered}
                own -= {one for one in own if simple(one) in map(simple, choice.imports)}
                whole = text.replace(CURSOR, rest)
                for at, lines in sorted(import_edits(whole, [*choice.imports, *own]).items())[::-1]:
                    whole = whole[:at] + lines + whole[at:]
                yield whole, f"{typed}⟦{choice.text}⟧ {choice.imports}", choice.imports


@pytest.mark.parametrize("has_habits", [False, True])
def test_an_accepted_suggestion_leaves_no_import_missing(project, jar, tmp_path, has_habits):
    every = {one for needed in MEMBERS.values() for one in needed.split(", ")}
    if has_habits:  # The project's words are then proposed without the model too.
        add_neighbour(project, every, "\n".join(MEMBERS).replace("¶", ""))
    chance, files, brought = random.Random(27), {}, set()
    for member in [*MEMBERS] * 4:
        for whole, story, imports in accepted(project, chance, member):
            files.setdefault(whole, story)
            brought.update(imports)

    numbered = {f"A{n}.java": one.replace("class A", f"class A{n}") for n, one in enumerate(files)}
    folder = write_files(tmp_path / "accepted", numbered)
    options = ["-XDrawDiagnostics", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "9999", "-cp", jar]
    command = ["javac", *options, "-d", "out", "-sourcepath", project.root / FOLDER, *numbered]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    failed = {int(n) for n in re.findall(r"A(\d+)\.java:\S+ compiler\.err", result.stderr)}
    assert [story for n, story in enumerate(files.values()) if n in failed] == []
    assert result.returncode == 0, result.stderr
    assert brought == every  # Silence would pass the rest.


def shown(project, members, says, imports=(), **options):
    """While typing, the best that may be shown, however few keys it would save."""
    suggestion = suggest(project, source("A", imports, members), says, **options)
    sound = [one for one in suggestion.options if not one.has_warnings]
    is_automatic = options.get("automatic", True)
    choices = shipped_ranker().manual(sound) if is_automatic else suggestion.choices
    return [choices[0].text, *choices[0].imports] if choices else []


def test_a_class_that_the_file_names_elsewhere_is_imported_and_has_only_its_own_members(project):
    says = {"empty();": 0.9, "of();": 0.1}
    method = "List<String> none() {\nreturn List.▮\n}"
    assert shown(project, method, says, automatic=False) == ["of();", "java.util.List"]


def test_a_class_that_the_users_code_contradicts_is_not_imported(project):
    """This `Loggers` may be generated into the file's own package."""
    method = "Object a = Loggers.generated();\nObject f() {\nreturn Loggers.▮\n}"
    assert shown(project, method, {"generated();": 1}, automatic=False) == ["generated();"]


@pytest.mark.parametrize(
    ("members", "says"),
    [
        ("@Tra▮\nvoid f() {}", "nsactional\n"),
        ("void f() {\nLog▮\n}", "ger log = null;"),
        ("void f() {\nAsser▮\n}", "tions."),
        ("void f() {\nString.valueOf(star▮);\n}", "tsWith("),
    ],
)
def test_a_toss_up_is_not_offered_automatically(project, members, says):
    assert shown(project, members, {says: 1}) == []


def test_a_toss_up_that_is_asked_for_brings_no_import(project):
    says = {"ger log = null;": 1}
    assert shown(project, "void f() {\nLog▮\n}", says, automatic=False) == [*says]


def test_the_packages_in_use_settle_a_toss_up(project):
    field, says = "@▮\nlong key;", {"Id\n": 1}
    assert shown(project, field, says) == []
    assert shown(project, field, says, ["jpa.Entity"]) == ["Id", "jpa.Id"]
    add_neighbour(project, ["data.*"])
    assert shown(project, field, says) == ["Id", "data.Id"]
    assert shown(project, field, says, ["jpa.Entity"]) == ["Id", "jpa.Id"]


def test_the_member_outweighs_the_projects_habit(project):
    add_neighbour(project, ["org.junit.jupiter.api.Assertions"])
    says = {"Assertions.assertThat(this);": 1}
    _, *imports = shown(project, "void f() {\nf();\n▮\n}", says, automatic=False)
    assert imports == ["org.assertj.core.api.Assertions"]


def test_a_constant_is_imported_as_the_project_imports_it(project):
    add_neighbour(project, ["static data.Media.PLAIN_TEXT"])
    assert shown(project, "String f() {\nreturn PLA▮\n}", {"IN_TEXT;": 1}) == [
        "IN_TEXT;",
        "static data.Media.PLAIN_TEXT",
    ]


@pytest.mark.parametrize("use", ["", "other.title();", "other.toString();", "Role.values();"])
def test_a_library_does_not_displace_a_class_that_cannot_be_seen(project, use):
    """This `Role` may be written in Kotlin, in the file's own package."""
    method = f"void f(Role first) {{\nRole other = fi▮\n{use}\n}}"
    assert shown(project, method, {"rst;": 1}) == ["rst;"]


def test_a_class_that_cannot_be_seen_keeps_its_members(project):
    method = "void f(Role first) {\nRole other = first;\nother.ti▮\n}"
    assert shown(project, method, {"tle();": 1}) == ["tle();"]


@pytest.mark.parametrize("evidence", ["habit", "package", "member"])
def test_a_name_that_is_used_elsewhere_is_imported_with_evidence(project, evidence):
    if evidence == "habit":
        add_neighbour(project, ["web.Role"])
    use = "first.getRolename();" * (evidence == "member")
    method = f"void f(Role first) {{\nRole other = fi▮\n{use}\n}}"
    imports = ["web.Status"] * (evidence == "package")
    assert shown(project, method, {"rst;": 1}, imports) == ["rst;", "web.Role"]


@pytest.mark.parametrize(
    ("member", "imports"),
    [
        ("void g(Role one) { one.title(); }", []),
        ("Role one;\nvoid g() { one.title(); }", []),
        ("Role one;\nvoid g(int one) { this.one.title(); }", []),
        ("record R(Role one) { void g() { one.title(); } }", []),
        ("void g(Object o) { if (o instanceof Role one) one.title(); }", []),
        ("Role one;\nvoid g(String one) { one.trim(); }", ["web.Role"]),
        ("int g(Role one[], Role... more) { return one.length + more.length; }", ["web.Role"]),
    ],
)
def test_a_member_of_a_variable_outweighs_the_projects_habit(project, member, imports):
    add_neighbour(project, ["web.Role"])
    method = f"{member}\nvoid f(Role first) {{\nRole other = fi▮\n}}"
    assert shown(project, method, {"rst;": 1}) == ["rst;", *imports]


@pytest.mark.parametrize(
    ("members", "says", "imports"),
    [
        ("@Table(indexes = {@Ind▮})\nclass C {}", "ex", ["jpa.Index", "jpa.Table"]),
        ("@Table(indexes = {\n@Ind▮\n})\nclass C {}", "ex", ["jpa.Index", "jpa.Table"]),
        ("LocalDate day;\npublic static LocalDa▮ {\n}", "te", ["java.time.LocalDate"]),
        (
            "Object f() {\nreturn Stream.of(1).collect(toL▮);\n}",
            "ist()",
            ["java.util.stream.Stream", "static java.util.stream.Collectors.toList"],
        ),
        ("int f() {\nreturn MaxS▮\n}", "ize;", ["static web.Limits.MaxSize"]),
        ("int f() {\nreturn minS▮\n}", "ize;", ["static web.Limits.minSize"]),
        (
            "class C extends Missing {\nStatus f() {\nreturn Status.O▮\n}\n}",
            "K;",
            ["web.Status"],
        ),
    ],
)
def test_a_name_is_imported_wherever_it_stands(project, members, says, imports):
    add_neighbour(project, ["static web.Limits.MaxSize", "static web.Limits.minSize"])
    assert shown(project, members, {f"{says}\n": 1}) == [says, *imports]


def test_an_array_brings_the_import_of_its_type(project):
    assert shown(project, "Role[] all = {nu▮", {"ll};\n": 1})[1:] == ["web.Role"]


def test_part_of_a_suggestion_has_the_imports_before_an_arrays_brace(project):
    text, says = source("A", [], "@Table(indexes = {@Ind▮})\nclass C {}"), "ex, @Index"
    options = suggest(project, text, {f"{says}\n": 1}).options
    parts = [one.choice for one in options if says.startswith(one.choice.text)]
    assert any(one.text != says for one in parts)
    assert all("jpa.Table" in one.imports for one in parts)


def test_an_obscure_class_needs_more_than_its_name(project):
    method = "Object f() throws Exception {\nreturn ▮\n}"
    assert shown(project, method, {"new Book();": 1}, automatic=False) == ["new Book();"]
    assert shown(project, method, {'Cipher.getInstance("AES");': 1})[1:] == ["javax.crypto.Cipher"]


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize(
    ("members", "says", "too_new"),
    [
        ("void f(ElementKind kind) {\nswitch (kind) {\ncase REC▮\n}\n}", {"ORD:\n": 1}, "ORD"),
        ("void f(ElementKind kind) {\nswitch (kind) {\ncase REC▮\n}\n}", {}, "ORD"),
        ("Object f() {\nreturn REC▮\n}", {"ORD;": 1}, "ORD"),
        ("String inner;\n@Override\npublic String strip() {\n▮\n}", {}, "strip"),
    ],
)
def test_nothing_that_could_be_shown_is_too_new(project, members, says, too_new, automatic):
    kind = "javax.lang.model.element.ElementKind"
    text = source("A", [kind, f"static {kind}.*"], members)

    def is_proposed(java):
        options = suggest(project, text, says, automatic, java).options
        return any(too_new in one.words for one in options)

    assert (is_proposed(17), is_proposed(8)) == (True, False)
