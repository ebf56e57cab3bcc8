"""The encoding that a build declares for its sources."""

import pytest

from jdrift.project.charsets import codec_of
from jdrift.project.detector import Detector

MAIN, TEST = "src/main/java/A.java", "src/test/java/T.java"
ECLIPSE = ".settings/org.eclipse.core.resources.prefs"
GBK = "<project.build.sourceEncoding>GBK</project.build.sourceEncoding>"


def pom(properties="", compiler=""):
    plugin = f"<plugin><artifactId>maven-compiler-plugin</artifactId>{compiler}</plugin>"
    body = f"<properties>{properties}</properties><build><plugins>{plugin}</plugins></build>"
    return {"pom.xml": f"<project>{body}</project>"}


def configured(settings):
    return f"<configuration>{settings}</configuration>"


def groovy(script):
    return {"build.gradle": f"apply plugin: 'java'\n{script}"}


def kotlin(script):
    return {"build.gradle.kts": f"plugins {{ java }}\n{script}"}


def intellij(*entries):
    listed = "".join(f'<file url="{url}" charset="{charset}"/>' for url, charset in entries)
    return {".idea/encodings.xml": f"<project><component>{listed}</component></project>"}


def save(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("files", "main", "test"),
    [
        ({}, "utf-8", "utf-8"),
        (pom(), "utf-8", "utf-8"),
        (pom(GBK), "gbk", "gbk"),
        (pom(GBK + "<encoding>Cp1252</encoding>"), "cp1252", "cp1252"),
        (pom(GBK + "<ours>MS932</ours>", configured("<encoding>${ours}</encoding>")), "cp932", "cp932"),
        (pom(GBK, configured("<encoding>${undefined}</encoding>")), "gbk", "gbk"),
        (pom("", configured("<compilerArgs><arg>-encoding</arg><arg>GBK</arg></compilerArgs>")), "gbk", "gbk"),
        (pom("", configured("<compilerArguments><encoding>GBK</encoding></compilerArguments>")), "gbk", "gbk"),
        (pom(GBK, f"<executions><execution><id>default-testCompile</id>{configured('<encoding>SJIS</encoding>')}</execution></executions>"), "gbk", "shift_jis"),
        (pom(GBK + "<maven.compiler.release>1.</maven.compiler.release>"), "gbk", "gbk"),
        (pom(GBK) | {".jdrift.toml": "java = 11"}, "gbk", "gbk"),
        (pom(GBK) | {".idea/misc.xml": '<project><component languageLevel="JDK_11"/></project>'}, "gbk", "gbk"),
        (pom(GBK) | {ECLIPSE: "encoding/<project>=Cp1252"}, "gbk", "gbk"),
        (pom() | groovy("compileJava.options.encoding = 'GBK'"), "gbk", "utf-8"),
        (groovy("tasks.withType(JavaCompile) { options.encoding = 'ISO-8859-1' }"), "iso8859-1", "iso8859-1"),
        (groovy("[compileJava, compileTestJava]*.options*.encoding = 'GBK'"), "gbk", "gbk"),
        (groovy("[compileJava, compileTestJava].each { it.options.encoding = 'GBK' }"), "gbk", "gbk"),
        (groovy("compileJava { options.encoding 'GBK' }"), "gbk", "utf-8"),
        (groovy("compileJava { options.setEncoding(ours) }") | {"gradle.properties": "ours=GBK"}, "gbk", "utf-8"),
        (groovy("compileJava.options.compilerArgs << '-encoding' << 'GBK'"), "gbk", "utf-8"),
        (groovy("if (System.getenv('CI')) { compileJava.options.encoding = 'GBK' }"), "gbk", "utf-8"),
        (groovy("javadoc { options.encoding = 'GBK' }\ntasks.withType(Javadoc) { options.encoding = 'GBK' }"), "utf-8", "utf-8"),
        (groovy("android { compileOptions { encoding 'GBK' } }"), "gbk", "gbk"),
        (kotlin('tasks.withType<JavaCompile>().configureEach { options.encoding = "windows-31j" }'), "cp932", "cp932"),
        (kotlin("tasks.compileJava { options.encoding = Charsets.ISO_8859_1.name() }"), "iso8859-1", "utf-8"),
        (pom() | {ECLIPSE: "encoding//src/test/java=UTF-8\nencoding/<project>=GBK"}, "gbk", "utf-8"),
        ({ECLIPSE: "encoding/src=Cp1252\nencoding//src/test/java/T.java=GBK"}, "cp1252", "gbk"),
        (intellij(("file://$PROJECT_DIR$/src/test", "Big5"), ("PROJECT", "GBK")), "gbk", "big5"),
        ({"pom.xml": "<half", ".idea/encodings.xml": "<half"}, "utf-8", "utf-8"),
    ],
)  # fmt: skip
def test_declared_encodings(tmp_path, files, main, test):
    save(tmp_path, files)
    detector = Detector(tmp_path / "m2")
    assert [detector.encoding_of(tmp_path / name) for name in (MAIN, TEST)] == [main, test]


def test_a_broken_build_keeps_its_last_encoding(tmp_path):
    detector = Detector(tmp_path / "m2")
    for files, codec in [(pom(GBK), "gbk"), ({"pom.xml": "<half"}, "gbk"), (pom(), "utf-8")]:
        save(tmp_path, files)
        assert detector.encoding_of(tmp_path / MAIN) == codec


@pytest.mark.parametrize(
    ("codec", "names"),
    [
        ("cp1252", "Cp1252 windows-1252"),
        ("cp932", "MS932 windows-31j Windows-31J"),
        ("cp874", "MS874 x-windows-874"),
        ("cp949", "MS949 x-windows-949"),
        ("shift_jis", "SJIS Shift_JIS x-sjis"),
        ("gb2312", "GB2312 EUC_CN"),
        ("gbk", "GBK MS936 windows-936"),
        ("iso8859-1", "ISO8859_1 ISO-8859-1 8859_1 latin1"),
        ("iso8859-15", "ISO8859_15_FDIS"),
        ("mac-roman", "x-MacRoman"),
        ("utf-8", "UTF8 utf-8 x-ISCII91 ${encoding} a\0b"),
        ("utf-8", "rot13 zlib base64 hex unicode_escape raw_unicode_escape idna punycode undefined utf-7 charmap"),
    ],
)  # fmt: skip
def test_javas_names(codec, names):
    assert {name: codec_of(name) for name in names.split()} == dict.fromkeys(names.split(), codec)
