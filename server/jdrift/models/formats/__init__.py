"""Prompt formats, one a module. Serving and training both build their prompts here."""

from jdrift.models.formats.base import PromptFormat
from jdrift.models.formats.fim import Fim
from jdrift.models.formats.prefix import PrefixFormat
from jdrift.models.formats.span import SpanFormat
from jdrift.models.formats.study import StudyFormat
from jdrift.models.formats.words import Words
from jdrift.models.manifest import Manifest, PromptFormatName
from jdrift.models.vocabulary import Vocabulary

__all__ = ["PromptFormat", "format_of"]

_FORMATS: dict[PromptFormatName, type[PromptFormat]] = {
    "prefix": PrefixFormat,
    "fim": Fim,
    "span": SpanFormat,
    "study": StudyFormat,
    "words": Words,
}


def format_of(manifest: Manifest, vocabulary: Vocabulary) -> PromptFormat:
    return _FORMATS[manifest.prompt_format](manifest, vocabulary)
