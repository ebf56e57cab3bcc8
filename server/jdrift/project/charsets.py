"""Java's names for charsets, as Python's codecs."""

import codecs
import re

DEFAULT_CODEC = "utf-8"

# Python also has codecs that are no charset, such as rot13 and unicode_escape.
_CHARSET = re.compile(
    r"utf-(8|16|32)(-[bl]e)?|ascii|cp\d+|iso8859-\d+|koi8-[ru]|mac-\w+|tis-620|johab|shift_jis"
    r"|gb(k|2312|18030)|big5(hkscs)?|euc_(jp|kr)|iso2022_\w+"
)
_CODE_PAGE = re.compile(r"(?:ms|windows|ibm|cp)_?0*(\d{3,4})")
_ALIASES = {
    "windows_31j": "cp932", "cswindows31j": "cp932", "pck": "shift_jis", "mswin_936": "gbk",
    "iso8859_15_fdis": "iso8859-15", "latin_9": "iso8859-15", "latin0": "iso8859-15",
    "maccentraleurope": "mac-latin2", "maccroatian": "mac-croatian", "macromania": "mac-romanian",
    "unicode": "utf-16", "unicodebig": "utf-16", "unicodelittle": "utf-16",
}  # fmt: skip


def codec_of(charset: str) -> str:
    """UTF-8 for a name that Python has no charset for."""
    name = charset.strip().lower().replace("-", "_").removeprefix("x_")
    if not re.fullmatch(r"[a-z0-9_:.]{1,40}", name):
        return DEFAULT_CODEC
    if page := _CODE_PAGE.fullmatch(name):
        name = f"cp{page[1]}"
    elif name.startswith("8859_"):
        name = f"iso{name}"
    try:
        codec = codecs.lookup(_ALIASES.get(name, name)).name
    except LookupError:
        return DEFAULT_CODEC
    return codec if _CHARSET.fullmatch(codec) else DEFAULT_CODEC
