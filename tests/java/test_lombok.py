import pytest

from jdrift.index.project_index import ProjectIndex
from jdrift.java.diagnostics import errors_in
from jdrift.java.insertion import InsertionReader
from jdrift.java.lifetime import Target
from jdrift.java.sites import find_site
from support.scripted import write_files

FIELDS = "private String owner; private boolean sealed; private final int id; static int count;"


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
    (
        project := ProjectIndex(write_files(tmp_path, {"P.java": source, "lombok.config": config}))
    ).refresh()
    site = find_site("class A { void f(P p) { ", " } }")
    reader = InsertionReader(site, Target(17), project.classpath(tmp_path / "A.java"))
    statements = f"{right} {wrong}".split(";")[:-1]
    refused = [one for one in statements if errors_in(reader.in_file(f"{one};"))]
    assert refused == statements[right.count(";") :]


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
