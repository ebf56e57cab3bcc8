"""A beginning is held to what its place allows, whether a rule or the model proposes it."""

from dataclasses import replace

import pytest

from jdrift.completion.analysis import analyse
from jdrift.completion.candidate import Candidate
from jdrift.completion.checks.checker import Checker
from jdrift.completion.completer import Completer
from jdrift.completion.providers import propose
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from jdrift.java.lexer import trailing_name
from support.odds import OddsModel
from support.scripted import CURSOR, write_files


def annotation(name, *targets):
    listed = ", ".join(f"java.lang.annotation.ElementType.{one}" for one in targets)
    return f"@java.lang.annotation.Target({{{listed}}}) public @interface {name} {{}}"


CLASSES = {
    "Entity": annotation("Entity", "TYPE"),
    "Enumerated": annotation("Enumerated", "FIELD", "METHOD"),
    "Test": annotation("Test", "METHOD", "ANNOTATION_TYPE"),
    "Managed": annotation("Managed", "METHOD"),
    "Inject": annotation("Inject", "CONSTRUCTOR", "METHOD", "FIELD"),
    "Mock": annotation("Mock", "FIELD"),
    "Json": "public class Json { public @interface Name {} }",
    "Engine": "public class Engine { int size; @Managed public int getSize() { return size; } }",
    "ResponseEntity": "public class ResponseEntity<T> { public ResponseEntity(T body) {} public T getBody() { return null; } public interface Builder { <T> T build(); } }",
    "ResponseError": "public class ResponseError extends RuntimeException {}",
    "Problems": "public class Problems { private Problems() {} public static Error gone() { return null; } public static class Gone extends Error {} }",
    "Row": "public record Row(long id, String title, java.time.LocalDate due, int rank) {}",
    "Trip": "public final class Trip { private Trip() {} public static class Builder { public Trip build() { return null; } } }",
    "Foreign": "public class Foreign extends lib.Base {}",
}
SOURCE = """package app;
import java.time.*;
import java.util.*;
@Entity
public class A {
    private int size;
    private String title;

    public int getSize() {
        return size;
    }

    void f(Optional<Row> row, LocalDate day, ResponseEntity<Row> response) {
        {body}
    }

    {member}
}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {f"app/{name}.java": f"package app; {code}" for name, code in CLASSES.items()}
    files["other/Mock.java"] = f"package other; {annotation('Mock', 'TYPE')}"
    (index := ProjectIndex(write_files(tmp_path_factory.mktemp("src"), files))).refresh()
    return index


def request_at(project, code):
    """Code that begins with `@` or `void` is a member, and any other is in a method."""
    body, member = ("", code) if code.startswith(("@", "void")) else (code, "")
    source = SOURCE.replace("{body}", body).replace("{member}", member)
    place = Target(17), project.root / "app/A.java", project
    return Request(source.replace(CURSOR, ""), source.index(CURSOR), True, *place)


def may_be_shown(analysis, text):
    checked = Checker(analysis).check(Candidate.by_rule("run", text, 0.9, is_finished=False))
    return bool(checked) and text in [one.text for one in checked.prefixes]


@pytest.mark.parametrize(
    ("code", "wrong", "right"),
    [
        ("row.orElseThrow(() -> new Response▮)", "Entity", "Error"),
        ("row.orElseThrow(() -> new ▮", "ResponseEntity ArrayList", "ResponseError Problems Foreign"),
        ("row.orElseThrow(() -> ▮)", "List Row", "Problems Objects"),
        ("throw new ▮", "ResponseEntity Row", "ResponseError"),
        ("try { day = null; } catch (▮) {}", "ResponseEntity", "ResponseError Problems Foreign"),
        ("try { day = null; } catch (Error | Response▮) {}", "Entity", "Error"),
        ("void g() throws ▮", "ResponseEntity", "ResponseError"),
        ("class B extends ▮", "Row Comparable", "Engine Trip"),
        ("class B implements ▮", "Engine", "Comparable ResponseEntity"),
        ("LocalDate due = ▮", "List Long Row", "LocalDate LocalDateTime Instant Optional Foreign"),
        ("LocalDate due = day == null ? day : ▮", "List", "LocalDate"),
        ("LocalDate due = new ▮", "ArrayList LocalDate Long", "Row"),
        ("new Row(1, title, ▮)", "List", "LocalDate"),
        ("Object made = new ▮", "LocalDate DayOfWeek Math", "Engine Runnable Trip AbstractList"),
        ("Trip trip = new ▮", "Engine", "Trip"),
        ("LocalDate[][] days = new ▮", "Engine", "LocalDate"),
        ("Iterator<Row> rows = ▮", "Row", "List"),
        ("Class<?> type = ▮", "", "Row"),
        ("String text = ▮", "", "List Row"),
        ("unknown.call(new ▮)", "", "LocalDate"),
        ("new Row(1, title, day, 2, ▮)", "title List", ""),
        ("new Row(1, title, day, 2, ti▮", "tle", ""),
        ("title.trim(▮)", "title", ""),
        ("String.format(title, 1, 2, 3, ▮)", "", "title List"),
        ("@E▮\n    private Row row;", "ntity ngine", "numerated"),
        ("@▮\n    private Row row;", "Test Override FunctionalInterface", "Mock Deprecated Json"),
        ("@▮\n    A() {}", "Test Mock", "Inject"),
        ("@▮\n\n    private Row row;", "Engine", "Test Mock"),
        ("void g(@▮)", "Test Entity", "Deprecated"),
        ("size++; @▮", "Test Mock", "SuppressWarnings"),
    ],
)  # fmt: skip
def test_the_search_and_the_checks_agree_on_a_name(project, code, wrong, right):
    analysis = analyse(request_at(project, code), ParseCache())
    typed, found = trailing_name(analysis.site.before), analysis.at_cursor
    texts = f"{wrong} {right}".split()
    written = [
        one for one in texts if found.allows(typed + one) and not found.has_warning(typed + one)
    ]
    assert written == [one for one in texts if may_be_shown(analysis, one)] == right.split()


@pytest.mark.parametrize(("java", "exists"), [(8, True), (17, False)])
def test_a_class_that_the_jdk_has_dropped_is_no_class(project, java, exists):
    request = replace(request_at(project, "Object made = new ▮"), target=Target(java))
    assert analyse(request, ParseCache()).at_cursor.has_warning("JAXBException") != exists


def test_an_annotation_of_the_class_is_not_repeated_for_a_member_that_is_not_written_yet(project):
    analysis = analyse(request_at(project, "@E▮"), ParseCache())
    assert [may_be_shown(analysis, text) for text in ("ntity", "numerated")] == [False, True]


def test_a_finished_chain_passes_without_its_unlikely_beginnings(project):
    checker = Checker(analyse(request_at(project, "LocalDate due = ▮"), ParseCache()))
    checked = checker.check(Candidate.by_rule("run", "List.of(day).get(0);", 0.9))
    assert [one.text for one in checked.prefixes] == ["List.of(day).get(0)", "List.of(day).get(0);"]


@pytest.mark.parametrize(
    ("code", "says", "expected"),
    [
        ("row.orElseThrow(() -> new Response▮)", ["Entity<>(day))", "Error())"], "Error()"),
        ("throw new Response▮", ["Entity<>(day);", "Error();"], "Error();"),
        ("@E▮\n    private Row row;", ["ntity\n", "numerated\n"], "numerated"),
        ("new Row(1, title, day, 2, ▮)", ["title)"], None),
    ],
)
def test_the_model_is_led_to_what_suits(project, code, says, expected):
    typed = code.partition(CURSOR)[0]
    model = OddsModel({typed + text: 0.5**rank for rank, text in enumerate(says)})
    completer = Completer.local(model, [Ablation.CACHE, Ablation.CONTEXT])
    options = completer.complete(request_at(project, code)).options
    assert max((one.choice.text for one in options), key=len, default=None) == expected
    assert not [one for one in options if says[0].startswith(one.choice.text)]


@pytest.mark.parametrize(
    ("typed", "rules"),
    [
        ("@Test\n    ", ""),
        ("@Test\n    public ", ""),
        ("@Mock\n    ", ""),
        ("@Managed\n    ", "accessor"),
        ("@Enumerated\n    ", "accessor"),
        ("@Inject\n    ", "accessor constructor"),
        ("@Unknown\n    ", "accessor constructor"),
    ],
)
def test_a_derived_member_suits_its_annotations(project, typed, rules):
    found = propose(analyse(request_at(project, typed + CURSOR), ParseCache()))
    assert {one.rule for one in found} & {"accessor", "constructor"} == {*rules.split()}


@pytest.mark.parametrize(
    ("text", "passes"), [("A() {}", False), ("int count;", False), ("void runs() {}", True)]
)
def test_a_written_member_suits_its_annotations(project, text, passes):
    checker = Checker(analyse(request_at(project, "@Test\n    ▮"), ParseCache()))
    assert bool(checker.check(Candidate.by_rule("run", text, 0.9))) == passes


def test_the_target_chooses_between_annotations_of_one_name(project):
    source = "package third;\nclass B {\n    @M▮\n    int size;\n}"
    place = Target(17), project.root / "third/B.java", project
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR), True, *place)
    checked = Checker(analyse(request, ParseCache())).check(Candidate.by_rule("run", "ock", 0.9))
    assert checked.imports == ("app.Mock",)
