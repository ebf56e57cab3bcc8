import os

import pytest

from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import FALLBACK_MODEL
from jdrift.models.store import ModelStore
from support.editor import editor_on
from support.process import jdrift_json

POM = "<project><properties>\n<maven.compiler.release>%s</maven.compiler.release></properties></project>"
SOURCE = """import java.util.*;

class Names {
    List<String> sorted(List<String> names) {
        return names.stream().sorted().toList();
    }

    List<String> distinct(List<String> names) {
        return names.stream().distinct().▮
    }
}
"""
MODERN, OLD = "toList();", "collect(Collectors.toList());"


@pytest.fixture
def unadapted_home(real_home, tmp_path_factory):
    """With its level's built-in adapter, the model might write nothing for the guard to veto."""
    home = tmp_path_factory.mktemp("unadapted")
    (home / "models").symlink_to(real_home / "models", target_is_directory=True)
    Registry(ModelStore(home).find(FALLBACK_MODEL).manifest, home).serve_built_in(False)
    return home


def save(path, text):
    path.write_text(text, "utf-8")
    os.utime(path, ns=(0, hash(text) % 10**18))  # two saves may fall within one tick of the clock


async def test_saving_the_build_changes_what_is_suggested(unadapted_home, tmp_path):
    pom, uri = tmp_path / "pom.xml", (tmp_path / "src/main/java/Names.java").as_uri()
    save(pom, POM % 17)
    async with editor_on(unadapted_home) as editor:
        cursor = editor.open(SOURCE, uri)
        assert (await editor.texts(cursor, uri=uri))[0] == MODERN

        save(pom, POM % 11)
        assert (await editor.texts(cursor, uri=uri))[0] == OLD
        status = await editor.status(uri)
        assert (status.java, status.source, status.state) == (11, f"{pom}:2", "ready")
        assert status.veto == "java.util.stream.Stream.toList needs Java 16"

        save(pom, (POM % 21)[:-20])
        assert (await editor.texts(cursor, uri=uri))[0] == OLD
        status = await editor.status(uri)
        assert (status.java, status.state) == (11, "degraded")
        assert "pom.xml" in status.reason


def test_the_terminal_obeys_the_level_too(unadapted_home, tmp_path):
    save(tmp_path / "pom.xml", POM % 11)
    save(file := tmp_path / "Names.java", SOURCE.replace("▮", ""))
    answer = jdrift_json(unadapted_home, "complete", f"{file}:9:42")
    assert (answer["java"], answer["text"]) == (11, OLD)
    assert answer["vetoes"] == ["java.util.stream.Stream.toList needs Java 16"]
