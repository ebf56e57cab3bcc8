"""Plugins whose code is not read, but whose effect on a compile classpath is known."""

from jdrift.project.gradle.dependencies.model import DependencyRequest

SPRING_BOOT, DEPENDENCY_MANAGEMENT = "org.springframework.boot", "io.spring.dependency-management"
KOTLIN_JVM, LOMBOK = "org.jetbrains.kotlin.jvm", "io.freefair.lombok"
TEST_FIXTURES, GRADLE_PLUGIN, JMH = "java-test-fixtures", "java-gradle-plugin", "me.champeau.jmh"

PLUGIN_JARS = {"spring-boot-gradle-plugin": SPRING_BOOT, "kotlin-gradle-plugin": KOTLIN_JVM}

_FOLLOWED = {SPRING_BOOT, DEPENDENCY_MANAGEMENT, KOTLIN_JVM, LOMBOK, TEST_FIXTURES, JMH}
_CORE = {
    "build-dashboard", "checkstyle", "codenarc", "distribution", "ear", "eclipse-wtp",
    "ivy-publish", "jacoco", "jacoco-report-aggregation", "java-library-distribution",
    "java-platform", "jvm-test-suite", "jvm-toolchains", "maven", "osgi", "pmd", "project-report",
    "test-report-aggregation", "version-catalog",
}  # fmt: skip
_ADD_NO_LIBRARY = (
    "biz.aQute.bnd", "com.adarshr.test-logger", "com.diffplug.", "com.github.ben-manes.",
    "com.github.hierynomus.license", "com.github.jk1.dependency-license-report",
    "com.github.johnrengelman.shadow", "com.github.spotbugs", "com.google.cloud.tools.jib",
    "com.google.protobuf", "com.gorylenko.gradle-git-properties", "com.gradleup.",
    "com.vanniktech.maven.publish", "io.github.gradle-nexus.", "io.spring.javaformat",
    "io.spring.nohttp", "me.champeau.gradle.japicmp", "net.ltgt.errorprone", "net.ltgt.nullaway",
    "org.asciidoctor.", "org.cyclonedx.", "org.flywaydb.", "org.graalvm.buildtools.native",
    "org.jetbrains.dokka", "org.jetbrains.kotlin.plugin.", "org.jreleaser", "org.owasp.",
    "org.nosphere.apache.rat", "org.shipkit.", "org.sonarqube", "ru.vyarus.animalsniffer",
    "test-retry",
)  # fmt: skip


def is_known(plugin: str) -> bool:
    return plugin in _FOLLOWED or plugin in _CORE or plugin.startswith(_ADD_NO_LIBRARY)


def chosen_elsewhere(group: str, artifact: str, chooser: str) -> DependencyRequest:
    problem = f"{chooser} chooses the version of {group}:{artifact}, so it may be another"
    return DependencyRequest(group, artifact, "+", problem=problem)
