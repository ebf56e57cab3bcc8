import os
import re
import shutil
import subprocess

import pytest


@pytest.fixture(scope="module")
def gradle(tmp_path_factory):
    """Runs the real Gradle offline, with a home and a daemon of its own."""
    program = os.environ.get("GRADLE") or shutil.which("gradle")
    if not program:
        pytest.skip("no gradle on PATH, and GRADLE is not set")
    home = tmp_path_factory.mktemp("gradle-home")
    (home / "gradle.properties").write_text("org.gradle.java.installations.fromEnv=JDK17,JDK25\n")

    def run(*arguments, cwd=home):
        environment = os.environ | {"GRADLE_USER_HOME": str(home)}
        command = [program, "--offline", *arguments]
        return subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
        )

    version = re.search(r"^Gradle (\d+)", run("--version").stdout, re.MULTILINE)
    if not version or int(version[1]) < 8:
        pytest.skip("needs Gradle 8 or later")
    yield run
    run("--stop")
