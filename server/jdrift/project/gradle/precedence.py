"""From a compile task's settings to its level and its encoding."""

from jdrift.project.gradle.compiler import (
    DEFAULT,
    ENCODING,
    ENCODING_FLAG,
    PREVIEW_FLAG,
    RELEASE,
    RELEASE_FLAG,
    SOURCE,
    SOURCE_FLAG,
    TOOLCHAIN,
    setting_key,
)  # fmt: skip
from jdrift.project.gradle.state import BuildState
from jdrift.project.gradle.values import (
    NULL,
    Branches,
    Unknown,
    Value,
    major_of,
    options_of,
    text_of,
)  # fmt: skip
from jdrift.project.level import JABEL_OPTION, Level

# (setting, whether the task's own or the project's), strongest first
_SOURCE_ORDER = (
    (SOURCE_FLAG, True),
    (SOURCE, True),
    (SOURCE, False),
    (TOOLCHAIN, True),
    (TOOLCHAIN, False),
    (TOOLCHAIN + DEFAULT, False),
)
_ORDER = ((RELEASE, True), (RELEASE + DEFAULT, True), (RELEASE_FLAG, True), *_SOURCE_ORDER)


def level_of_task(state: BuildState, project: str, task: str, if_unset: str) -> Level:
    level = _level_by(_ORDER, state, project, task, if_unset)
    if state[setting_key(project, task, JABEL_OPTION)] == NULL:
        return level
    return level.with_syntax(_level_by(_SOURCE_ORDER, state, project, task, if_unset).java)


def _level_by(
    order: tuple[tuple[str, bool], ...], state: BuildState, project: str, task: str, if_unset: str
) -> Level:
    """A setting that may be absent leaves the level known only if the next one agrees with it."""
    preview = state[setting_key(project, task, PREVIEW_FLAG)] != NULL
    candidates: list[Value] = []
    uncertainty = ""
    for setting, of_task in order:
        value = state[setting_key(project, task if of_task else "", setting)]
        uncertainty = uncertainty or (value.data.reason if isinstance(value.data, Branches) else "")
        for option in options_of(value):
            if option != NULL and major_of(option) is None:
                reason = _unreadable(option, setting)
                return Level(None, reason, preview, None if text_of(option) is None else reason)
        candidates += [option for option in options_of(value) if option != NULL]
        if NULL not in options_of(value):
            break
    else:
        if not candidates:
            return Level(None, if_unset, preview)
        candidates.append(NULL)
    first = candidates[0]
    if all(major_of(candidate) == major_of(first) for candidate in candidates):
        return Level(major_of(first), first.origin, preview)
    return Level(None, f"{first.origin}: the level is not certain: {uncertainty}", preview)


def charset_of_task(state: BuildState, project: str, task: str) -> str | None:
    """A charset that is set under a condition counts, since the files are the same either way."""
    for owner, setting in ((task, ENCODING_FLAG), (task, ENCODING), ("", ENCODING)):
        names = map(text_of, options_of(state[setting_key(project, owner, setting)]))
        if name := next(filter(None, names), None):
            return name
    return None


def _unreadable(value: Value, setting: str) -> str:
    data, text = value.data, text_of(value)
    wrong = "the value is computed" if text is None else f"{text[:40]!r} is not a Java version"
    reason = data.reason if isinstance(data, Unknown) else wrong
    return f"{value.origin}: {setting} cannot be read: {reason}"
