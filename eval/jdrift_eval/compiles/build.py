"""A project, compiled once. Then any one file can be compiled again, against the classes."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jdrift.progress import Progress
from jdrift_eval.compiles.javac import Javac, JavacError, NamedModule
from jdrift_eval.compiles.source_sets import CompileUnit
from jdrift_eval.compiles.stubs import stub_of


class Build:
    def __init__(
        self, javac: Javac, sets: list[CompileUnit], classpath: Sequence[Path], progress: Progress
    ) -> None:
        self._javac = javac
        self._classpath = classpath
        self._outputs = {one: javac.folder / f"classes-{at}" for at, one in enumerate(sets)}
        for output in self._outputs.values():
            output.mkdir()  # javac remembers a folder that was missing
        self.set_of = {path: one for one in sets for path in one.texts}
        self.broken: dict[Path, JavacError] = {}
        """The files that do not compile as they stand, each with its first error."""
        self._sound: set[Path] = set()
        for number, one in enumerate(sets, 1):
            progress(f"Compiling the project: {number} of {len(sets)} source sets")
            self._compile(one)

    def errors_with(self, path: Path, text: str) -> list[JavacError]:
        """If this were the file's text. No later verdict sees its classes."""
        home = self.set_of[path]
        if path in self._sound and text == home.texts[path]:
            return []
        discarded = self._javac.folder / "discarded"
        shutil.rmtree(discarded, ignore_errors=True)  # javac reads a module from its output too
        return self._run(home, {path: text}, discarded)

    def is_sound(self, path: Path) -> bool:
        """Whether it compiles as it stands, in the very way that a suggestion is compiled."""
        if path in self.set_of and path not in self.broken:
            self._check(path)
        return path in self._sound

    def _check(self, path: Path) -> None:
        if errors := self.errors_with(path, self.set_of[path].texts[path]):
            self.broken.setdefault(path, replace(errors[0], path=path))
        else:
            self._sound.add(path)
            self.broken.pop(path, None)

    def _compile(self, one: CompileUnit) -> None:
        """javac writes classes only if all is well, so a file with an error is made a stub.

        If the stub has one too, the file is dropped, and with it whatever cannot do without it.
        """
        texts, stubbed = dict(one.texts), set()
        while texts and (errors := self._run(one, texts, self._outputs[one])):
            blamed = {error.path: error for error in reversed(errors) if error.path}
            if not blamed:  # as for a level that this JDK does not have
                self.broken |= {
                    path: self.broken.get(path, replace(errors[0], path=path)) for path in texts
                }
                return
            for path in filter(blamed.__contains__, list(texts)):
                self.broken.setdefault(path, blamed[path])
                if path in stubbed:
                    del texts[path]
                else:
                    texts[path] = stub_of(texts[path])
                    stubbed.add(path)
        for path in sorted(stubbed):  # its error may have been another file's fault
            self._check(path)

    def _run(self, one: CompileUnit, texts: dict[Path, str], output: Path) -> list[JavacError]:
        classes = [self._outputs[used] for used in one.with_dependencies()]
        requires = one.named_module_requires
        module = None if requires is None else NamedModule(requires, self._outputs[one])
        return self._javac.compile(texts, one.target, [*classes, *self._classpath], output, module)
