"""Eclipse plug-ins, whose level is in their manifest."""

import pytest

from jdrift.project.detector import Detector

MANIFEST = "META-INF/MANIFEST.MF"
ENVIRONMENT = "Bundle-RequiredExecutionEnvironment:"
POMLESS = "<extensions><extension><artifactId>tycho-build</artifactId></extension></extensions>"


def pom(more="", packaging="eclipse-plugin"):
    return f"<project><packaging>{packaging}</packaging>\n{more}</project>"


def managed(plugin, inside):
    entry = f"<plugin><artifactId>{plugin}-compiler-plugin</artifactId>{inside}</plugin>"
    return f"<build><pluginManagement><plugins>{entry}</plugins></pluginManagement></build>"


def release(java):
    return f"<configuration><release>{java}</release></configuration>"


@pytest.mark.parametrize(
    ("files", "java", "says"),
    [
        ({}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": pom(packaging="eclipse-test-plugin")}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": pom(managed("maven", "<version>3.13.0</version>"))}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": pom(managed("maven", release(8)))}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": pom(managed("tycho", "<version>4.0.8</version>"))}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": pom(managed("tycho", "<version>2.7.5</version>" + release(8)))}, 8, "pom.xml:2"),
        ({"pom.xml": pom("<properties><maven.compiler.source>1.8</maven.compiler.source></properties>")}, 8, "pom.xml:2"),
        ({"pom.xml": pom(managed("maven", release(17)), "bundle")}, 17, "pom.xml:2"),
        ({"build.properties": "javacSource = 1.8"}, 8, "build.properties:1"),
        ({"build.properties": "jre.compilation.profile = JavaSE-17"}, 17, "build.properties:1"),
        ({MANIFEST: f"{ENVIRONMENT} JavaSE-11,\r\n Java\r\n SE-1.8\r\nName: JavaSE-1.6\r\n"}, 8, "MANIFEST.MF:1"),
        ({MANIFEST: 'Require-Capability: osgi.ee;filter:="(&(osgi.ee=JavaSE)(vers\n ion=17))"'}, 17, "MANIFEST.MF:1"),
        ({MANIFEST: "Manifest-Version: 1.0"}, None, "MANIFEST.MF requires no execution environment"),
        ({"pom.xml": None}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": None, "../pom.xml": pom(managed("maven", release(8)), "pom"), "../.mvn/extensions.xml": POMLESS}, 11, "MANIFEST.MF:2"),
        ({"pom.xml": None, "../pom.xml": pom(managed("tycho", release(8)), "pom"), "../.mvn/extensions.xml": POMLESS}, 8, "pom.xml:2"),
        ({"pom.xml": None, "../pom.xml": pom(managed("maven", release(8)), "jar")}, 8, "pom.xml:2"),
    ],
)  # fmt: skip
def test_the_level_of_a_bundle(tmp_path, files, java, says):
    usual = {
        "pom.xml": pom(),
        MANIFEST: f"Manifest-Version: 1.0\n{ENVIRONMENT} JavaSE-11\n",
        "build.properties": "source.. = src/",
    }
    (tmp_path / "bundle/META-INF").mkdir(parents=True)
    (tmp_path / ".mvn").mkdir()
    for name, text in (usual | files).items():
        if text:
            (tmp_path / "bundle" / name).write_bytes(text.encode())
    level = Detector(tmp_path / "m2").level_of(tmp_path / "bundle/src/A.java")
    assert (level.java, level.problem) == (java, None)
    assert says in level.source
