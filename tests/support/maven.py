"""Debian's Maven, run offline."""

import shutil
from pathlib import Path

import pytest

DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
DEBIAN_PLUGINS = {"maven-compiler-plugin": "3.10.1", "maven-resources-plugin": "3.3.0"}


def offline_arguments(home):
    """Fills the folder with a local repository, or skips the test."""
    plugins = DEBIAN_REPOSITORY / "org/apache/maven/plugins"
    installed = all((plugins / name / version).is_dir() for name, version in DEBIAN_PLUGINS.items())
    has_bom = (DEBIAN_REPOSITORY / "org/junit/junit-bom").is_dir()  # the plugin's poms import it
    if not (installed and has_bom and shutil.which("mvn") and shutil.which("javac")):
        pytest.skip("needs a JDK, maven, libmaven-{compiler,resources}-plugin-java and junit5")
    shutil.copytree(DEBIAN_REPOSITORY, home / "repository", ignore=dangling_links)
    (home / "settings.xml").write_text("<settings/>")
    return ["-o", "-s", f"{home}/settings.xml", f"-Dmaven.repo.local={home}/repository"]


def dangling_links(folder, names):
    return [name for name in names if not Path(folder, name).exists()]


def with_debian_plugins(text):
    """Pins their versions in pluginManagement, and changes nothing else."""
    if "<build>" not in text:
        text = text.replace("</project>", "<build></build></project>")
    managed = "<pluginManagement><plugins>"
    if managed not in text:
        text = text.replace("<build>", f"<build>{managed}</plugins></pluginManagement>")
    for name, version in DEBIAN_PLUGINS.items():
        entry = f"{managed}<plugin><artifactId>{name}</artifactId>"
        if entry not in text:
            text = text.replace(managed, f"{entry}</plugin>")
        text = text.replace(entry, f"{entry}<version>{version}</version>")
    return text
