import pytest

from jdrift.project.maven import level_of


@pytest.mark.parametrize(
    ("properties", "java"),
    [
        ("<maven.compiler.source> 1.8 </maven.compiler.source>", 8),
        ("<maven.compiler.source>8</maven.compiler.source><maven.compiler.release>17</maven.compiler.release>", 17),
        ("<maven.compiler.release>${jdk}</maven.compiler.release><jdk>21</jdk>", 21),
        ("<maven.compiler.release>${maven.compiler.release}</maven.compiler.release>", None),
        ("<half-typed", None),
    ],
)  # fmt: skip
def test_level(tmp_path, properties, java):
    (tmp_path / "pom.xml").write_text(f"<project><properties>{properties}</properties></project>")
    level = level_of(tmp_path / "src/A.java")
    assert level.java == java
    assert "pom.xml" in level.source
