"""We cannot know which JDK runs Maven. This chooses, where profiles make it matter."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.java_properties import parse_properties
from jdrift.project.level import Level
from jdrift.project.maven import sources
from jdrift.project.maven.conventions import version_key
from jdrift.project.maven.lineage import Lineage
from jdrift.project.maven.model import EffectivePom

_LIKELY_JDKS = (25, 21, 17, 11, 8)
_OLDEST_LEVEL_SINCE = {9: 6, 12: 7, 20: 8}


def downloading_jdk(java: int | None, files: BuildFiles) -> int:
    """The one that `mvn` would start here, unless it is too old for a module of this level."""
    program = shutil.which("java")
    home = os.environ.get("JAVA_HOME") or (program and Path(program).resolve().parent.parent)
    release = files.parse(Path(home, "release"), parse_properties) if home else None
    stated = (release or {}).get("JAVA_VERSION")
    numbers = version_key(stated.text.strip('"').removeprefix("1.")) if stated else ()
    return max(numbers[0] if numbers else _LIKELY_JDKS[0], java or 0)


def models_by_jdk(model_for: Callable[[int | None], EffectivePom]) -> list[EffectivePom]:
    """First the one in which no JDK activates a profile, then from the newest JDK down."""
    plain = model_for(None)
    if not any(
        pom.project.find("profiles", "*", "activation", "jdk") for pom in plain.lineage.poms
    ):
        return [plain]
    own = max(sources.usual_level(plain, "compile").java or 0, min(_LIKELY_JDKS))
    jdks = {*_LIKELY_JDKS, own} if own < max(_LIKELY_JDKS) else _LIKELY_JDKS
    return [plain, *map(model_for, sorted(jdks, reverse=True))]


def level_among(models: list[EffectivePom], goal: str) -> Level:
    """The level outside the JDK's profiles, if the project states one that some JDK can build."""
    levels = [noted(sources.usual_level(model, goal), model) for model in models]
    known = [level for level in levels if level.java]
    if not known:
        return sources.fallback_level(models[0], goal) or levels[0]
    level = next((level for level in known if _is_stated(level, models[0].lineage)), known[0])
    buildable = [one for one, model in zip(levels, models, strict=True) if _builds(model, goal)]
    if buildable and level.java not in (one.java for one in buildable):
        level = min(buildable, key=lambda one: one.java or 0)
    return replace(level, preview=any(one.preview and one.java == level.java for one in known))


def noted(level: Level, model: EffectivePom) -> Level:
    if model.jdk is None:
        return level
    return replace(
        level, source=f"{level.source} (with the profiles that JDK {model.jdk} activates)"
    )


def _builds(model: EffectivePom, goal: str) -> bool:
    """Whether that model's javac accepts what the model hands it."""
    java = sources.usual_level(model, goal).java
    if model.jdk is None or java is None:
        return False
    oldest = max((old for jdk, old in _OLDEST_LEVEL_SINCE.items() if jdk <= model.jdk), default=1)
    targets = (run.target() or java for run in sources.whole_compilations(model, goal))
    return oldest <= java and max(java, *targets, 0) <= model.jdk


def _is_stated(level: Level, lineage: Lineage) -> bool:
    """As opposed to being the default of a published parent."""
    published = [f"{pom.path}:" for pom in lineage.poms if not pom.own]
    if lineage.convention:
        published.append(f"{lineage.convention.place} (by")
    return not level.source.startswith(tuple(published))
