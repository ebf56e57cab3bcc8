"""Made-up Java projects, of any size, that always parse."""

import random
import subprocess
import sys
from pathlib import Path

_WORDS = ["order", "count", "name", "total", "item", "queue", "limit", "cache", "value", "state"]


def expression(chance):
    a, b, c = chance.choices(_WORDS, k=3)
    number = chance.randrange(10_000)
    forms = [f"{a}.get{b.title()}({c}, {number})", f'{a}{number}("{b} \\n{{")', f"{a} >> {number}"]
    return chance.choice(forms)


def statement(chance, indent, depth=0):
    value, inner = expression(chance), indent + "    "
    if depth < 2 and chance.random() < 0.4:
        head = chance.choice(
            [
                f"if ({value} > 0)",
                f"while (({value}) != 1)",
                f"for (int i = 0; i < {value}; i++)",
                f"for (var each : {value})",
                f"try {{ {chance.choice(_WORDS)}(); }} catch (IOException | Error e)",
            ]
        )
        body = "".join(statement(chance, inner, depth + 1) for _ in range(chance.randint(1, 2)))
        return f"{indent}{head} {{\n{body}{indent}}}\n"
    forms = [f"this.{chance.choice(_WORDS)} = {value};", f"use(\n{inner}{value}); // why; }}"]
    return f"{indent}{chance.choice(forms)}\n"


def method(chance):
    body = "".join(statement(chance, " " * 8) for _ in range(chance.randint(2, 4)))
    return f"    void {chance.choice(_WORDS)}{chance.randrange(1000)}() {{\n{body}    }}\n"


def source(name, methods):
    return f"package app;\n\n/** Caf\u00e9 \U0001f600 */\nclass {name} {{\n{''.join(methods)}}}\n"


def write_project(folder, java, files=6, methods=5, also=()):
    """`also` holds methods to put in each file."""
    chance = random.Random(folder.name)
    (sources := folder / "src/main/java/app").mkdir(parents=True)
    (folder / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>"
        f"<version>1</version><properties><maven.compiler.source>{java}</maven.compiler.source>"
        f"<maven.compiler.target>{java}</maven.compiler.target></properties></project>"
    )
    for number in range(files):
        text = source(f"C{number}", [*(method(chance) for _ in range(methods)), *also])
        (sources / f"C{number}.java").write_text(text, "utf-8")
    return folder


def commit_all(folder, message="All"):
    def git(*arguments):
        identity = ["-c", "user.name=jdrift", "-c", "user.email=jdrift@example.org"]
        command = ["git", "-C", folder, *identity, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    git("add", "--all")
    git("commit", f"--message={message}", "--no-gpg-sign")
    return git("rev-parse", "HEAD")


if __name__ == "__main__":
    write_project(Path(sys.argv[1]), sys.argv[2], files=60)
