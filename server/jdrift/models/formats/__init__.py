"""Prompt formats, one a module. Serving and training both build their prompts here."""

from jdrift.models.formats.base import PromptFormat
from jdrift.models.formats.fim import Fim
from jdrift.models.formats.prefix import Prefix
from jdrift.models.formats.span import Span
from jdrift.models.formats.study import Study
from jdrift.models.formats.words import Words
from jdrift.models.manifest import Manifest, PromptFormatName
from jdrift.models.vocabulary import Vocabulary

__all__ = ["PromptFormat", "format_of"]

_FORMATS: dict[PromptFormatName, type[PromptFormat]] = {
    "prefix": Prefix,
    "fim": Fim,
    "span": Span,
    "study": Study,
    "words": Words,
}


def format_of(manifest: Manifest, vocabulary: Vocabulary) -> PromptFormat:
    return _FORMATS[manifest.prompt_format](manifest, vocabulary)
