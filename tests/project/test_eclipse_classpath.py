from jdrift.project.detector import Detector
from project.published import EMPTY_JAR, names, save

OF_TESTS = '<attributes><attribute name="test" value="true"/></attributes>'
ENTRIES = f"""
<classpathentry kind="src" path="src"/>
<classpathentry kind="src" path="test">{OF_TESTS}</classpathentry>
<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>
<classpathentry kind="lib" path="lib/a.jar"/>
<classpathentry kind="lib" path="/shared/b.jar"/>
<classpathentry kind="lib" path="lib/c.jar">{OF_TESTS}</classpathentry>
<classpathentry kind="output" path="bin"/>"""


def ask(top, entries, file):
    jars = dict.fromkeys(("app/lib/a.jar", "shared/b.jar", "app/lib/c.jar"), EMPTY_JAR)
    save(top, jars | {"app/.classpath": f"<classpath>{entries}</classpath>"})
    found = Detector().dependencies_of(top / "app" / file)
    return names(found), found.is_whole


def test_jars_of_main_and_of_tests(tmp_path):
    assert ask(tmp_path, ENTRIES, "src/A.java") == ("a b", True)
    assert ask(tmp_path, ENTRIES, "test/T.java") == ("a b c", True)


def test_a_container_or_another_project_may_bring_more(tmp_path):
    container = '<classpathentry kind="con" path="org.eclipse.jdt.junit.JUNIT_CONTAINER/5"/>'
    assert ask(tmp_path, ENTRIES + container, "src/A.java") == ("a b", False)
    assert ask(tmp_path, '<classpathentry kind="src" path="/shared"/>', "A.java") == (
        "@shared",
        False,
    )


def test_without_any_build_nothing_is_known(tmp_path):
    found = Detector().dependencies_of(tmp_path / "A.java")
    assert (found.libraries, found.is_whole, found.remedy) == ((), False, None)
