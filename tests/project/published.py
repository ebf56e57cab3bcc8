"""Small repositories and builds, written from a shorthand.

In a pom, `{a:1 scope=test -b}` is a dependency on a that excludes b, `<deps>` and `<managed>` hold
them, `[v=1]` is a property, and `<parent p:1/>` a parent. `GROUP` is the case's own group.
Every repository has the libraries a to f at the versions 1 to 3, with no dependencies.
"""

import hashlib
import itertools
import os
import re
from pathlib import Path

EMPTY_JAR = b"PK\5\6" + bytes(18)
_clock = itertools.count(1)


def save(top, files):
    for name, content in files.items():
        path = top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        for changed in (path, *path.parents[: len(Path(name).parts)]):
            os.utime(changed, (tick := next(_clock), tick))  # The file system's clock is too slow.


def elements(**values):
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in values.items() if text)


def coordinates(written):
    artifact, _, version = written.partition(":")
    return elements(groupId="GROUP", artifactId=artifact, version=version)


def dependency(found):
    name, *words = found[1].split()
    excluded = (coordinates(word[1:]) for word in words if word[0] == "-")
    exclusions = "".join(elements(exclusion=one) for one in excluded)
    fields = dict(word.split("=") for word in words if word[0] != "-")
    return elements(dependency=coordinates(name) + elements(**fields, exclusions=exclusions))


def pom(name, shorthand="", group="g"):
    text = re.sub(r"(?<!\$)\{((?:[^{}]|\$\{[^}]*})*)}", dependency, shorthand)
    text = re.sub(r"\[([\w.]+)=(.*?)]", r"<properties><\1>\2</\1></properties>", text)
    text = re.sub(r"<parent (\S+)/>", lambda found: elements(parent=coordinates(found[1])), text)
    text = text.replace("<managed>", "<dependencyManagement><deps>")
    text = text.replace("</managed>", "</deps></dependencyManagement>")
    text = text.replace("<pom/>", "<packaging>pom</packaging>").replace("deps>", "dependencies>")
    whole = elements(project=elements(modelVersion="4.0.0") + coordinates(name) + text)
    return whole.replace("GROUP", group)


def artifacts(poms, group):
    """File contents by artifact, version and name. A name with a dash or a dot is a file's own."""
    found = {}
    plain = {f"{artifact}:{version}": "" for artifact in "abcdef" for version in "123"}
    for name, shorthand in (plain | poms).items():
        artifact, version, *suffix = name.split(":")
        if suffix:
            file = f"{artifact}-{version}{suffix[0]}"
            found[artifact, version, file] = shorthand.replace("GROUP", group) or EMPTY_JAR
            continue
        found[artifact, version, f"{artifact}-{version}.pom"] = pom(name, shorthand, group)
        if "<pom/>" not in shorthand:
            found[artifact, version, f"{artifact}-{version}.jar"] = EMPTY_JAR
    return found


def local_repository(poms, group="g"):
    found = artifacts(poms, group)
    files = {"/".join((group, *key)): content for key, content in found.items()}
    for artifact, keys in itertools.groupby(sorted(found), lambda key: key[0]):
        versions = "".join(elements(version=one) for one in sorted({key[1] for key in keys}))
        listing = elements(metadata=elements(versioning=elements(versions=versions)))
        for name in ("maven-metadata.xml", "maven-metadata-local.xml"):
            files[f"{group}/{artifact}/{name}"] = listing
    return files


def gradle_cache(poms, group="g"):
    return {
        f"caches/modules-2/files-2.1/{group}/{artifact}/{version}/"
        f"{hashlib.sha1(name.encode()).hexdigest()}/{name}": content
        for (artifact, version, name), content in artifacts(poms, group).items()
    }


def names(found):
    """As the cases write a classpath: jars, then `@module`, with `+` if its tests are visible."""
    modules = [f"@{one.name}{'+' * (one in found.test_modules)}" for one in found.modules]
    return " ".join([library.jar.stem for library in found.libraries] + modules)
