import pytest

from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.diagnostics import errors_in
from jdrift.java.insertion import InsertionReader
from jdrift.java.sites import find_site
from support.scripted import write_files

FIELDS = "private String owner; private boolean sealed; private final int id; static int count;"


def assert_only_refused(folder, right, wrong):
    (project := ProjectIndex(folder)).refresh()
    site = find_site("class A { void f(P p) { ", " } }")
    reader = InsertionReader(site, Target(17), project.classpath(folder / "A.java"))
    statements = f"{right} {wrong}".split(";")[:-1]
    refused = [one for one in statements if errors_in(reader.in_file(f"{one};"))]
    assert refused == statements[right.count(";") :]


@pytest.mark.parametrize(
    ("annotations", "config", "right", "wrong"),
    [
        ("@Data", "", 'p.setOwner(p.getOwner().trim()); p.isSealed(); new P(1);', "p.setId(1); p.getSealed(); p.getCount(); p.owner.trim(); new P(); p.setOwner(1);"),
        ("@Getter @NoArgsConstructor(force = true) @AllArgsConstructor", "", 'new P(); new P("a", true, 1).getId();', "p.setOwner(null); new P(1);"),
        ("@Getter(AccessLevel.PRIVATE) @With", "", 'p.withOwner("a").withId(1);', "p.getOwner();"),
        ("@Data @Accessors(fluent = true)", "", 'p.owner("a").sealed(true).owner().trim();', "p.getOwner();"),
        ("@Value @Builder(toBuilder = true)", "", 'P.builder().owner("a").build().toBuilder().id(1); P.PBuilder b;', 'P.builder().name("a"); P.builder().id("a"); p.setOwner(null);'),
        ('@RequiredArgsConstructor(staticName = "of")', "", "P.of(1);", "P.of();"),
        ("@Data", "lombok.accessors.chain = true", 'p.setOwner("a").setSealed(true);', ""),
        ("@Data @FieldDefaults", "", "p.anything();", ""),
    ],
)  # fmt: skip
def test_what_lombok_generates(tmp_path, annotations, config, right, wrong):
    source = f"import lombok.*; {annotations} class P {{ {FIELDS} }}"
    write_files(tmp_path, {"P.java": source, "lombok.config": config})
    assert_only_refused(tmp_path, right, wrong)


@pytest.mark.parametrize(
    ("classes", "right", "wrong"),
    [
        ("@With @Builder record P(int id, String... tags) {}", 'p.withId(1).withTags(null); P.builder().id(1).build().id();', "p.withName(1); P.builder().name(1); new P();"),
        ("record P(@With int id, int n) {}", "p.withId(1);", "p.withN(1);"),
        ("class P { int n; @Builder P(String name) {} }", 'P.builder().name("a").build();', "P.builder().n(1);"),
        ("class P { @Builder P(String name) {} @Builder P(int n) {} }", 'P.builder().name("a").n(1);', ""),
        ("@Builder @Getter class P<T> { T data; }", 'P.PBuilder<String> b = P.<String>builder().data("a"); P.<String>builder().build().getData().trim(); P.builder().data(1);', "P.<String>builder().data(1);"),
        ("@SuperBuilder class B<T> { T id; } @Getter @SuperBuilder(toBuilder = true) class P extends B<Long> { String note; }", 'P.builder().id(1L).note("a").build().getNote(); P.PBuilder<?, ?> b = p.toBuilder().id(1L);', 'P.builder().id("a"); P.builder().id(1L).name("a"); P.builder().build().getId();'),
        ("@SuperBuilder class P extends lib.Base { String note; }", 'P.builder().note("a").inherited(1);', ""),
    ],
)  # fmt: skip
def test_records_and_builders(tmp_path, classes, right, wrong):
    assert_only_refused(
        write_files(tmp_path, {"P.java": f"import lombok.*; {classes}"}), right, wrong
    )


@pytest.mark.parametrize(
    ("imports", "refused"), [("import lombok.val;", [False, True]), ("", [True, True])]
)
def test_val(tmp_path, imports, refused):
    write_files(tmp_path, {"lombok/val.java": "package lombok; public @interface val {}"})
    (project := ProjectIndex(tmp_path)).refresh()
    site = find_site(imports + " class A { void f(String[] all) { ", " } }")
    reader = InsertionReader(site, Target(8), project.classpath(tmp_path / "A.java"))
    texts = "for (val s : all) { val n = s.length(); }", "val s = all[0]; s.size();"
    assert [bool(errors_in(reader.in_file(text))) for text in texts] == refused


@pytest.mark.parametrize(
    ("config", "name", "other"),
    [("", "log", "logger"), ("lombok.log.fieldName=logger", "logger", "log")],
)
def test_a_logger(tmp_path, config, name, other):
    (project := ProjectIndex(write_files(tmp_path, {"lombok.config": config}))).refresh()
    site = find_site("import lombok.extern.java.Log; @Log class A { static void f() { ", " } }")
    reader = InsertionReader(site, Target(17), project.classpath(tmp_path / "A.java"))
    texts = f'{name}.info("a");', f'{name}.debug("a");', f'{other}.info("a");'
    assert [bool(errors_in(reader.in_file(text))) for text in texts] == [False, True, True]
