"""The tags of HTML and XML. Each is one token, and the text is split as if it were not there."""

import re

from chaintag._support.patterns import pattern
from chaintag._support.unicode import PARAGRAPH_BREAK

_LONGEST = 2000
_BLOCK = pattern(
    "address|article|aside|blockquote|body|br|caption|d[dlt]|details|div|fieldset|figcaption|figure"
    "|footer|form|h[1-6r]|head|header|html|li|main|nav|[ou]l|option|p|pre|section|summary|table"
    "|tbody|t[dhr]|tfoot|thead|title"
)
_INLINE = pattern(
    "[abiqsu]|abbr|big|button|center|cite|code|del|em|font|img|ins|kbd|label|mark|small|span|strike"
    "|strong|su[bp]|tt|wbr"
)
_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
_NAME = r"""(?:\s+|(?<=["']))[^\s"'<>=/]+"""
_WITH_VALUES = pattern(rf"(?:{_NAME}\s*=\s*{_VALUE})+")
_TAG = pattern(
    rf"<(/?)([A-Za-z][\w:-]{{0,40}})((?:{_NAME}(?:\s*=\s*{_VALUE})?)*)\s*(/?)>"
    r"|<!--(?:(?!<!--).)*?-->|<!(?i:doctype)\s[^<>]*>",
    re.DOTALL,
)


def tag_at(text: str, start: int) -> tuple[int, bool, bool] | None:
    """Its end, whether it ends a sentence, and whether it opens an element."""
    match = _TAG.match(text, start, start + _LONGEST)
    if match is None or PARAGRAPH_BREAK.search(match[0]):
        return None
    closes, name, attributes, is_empty = match.groups()
    if name is None:
        return match.end(), False, True
    name = name.lower()
    is_block = _BLOCK.fullmatch(name) is not None
    is_known = is_block or _INLINE.fullmatch(name)
    if attributes:  # "a<b and c>d" is no tag, but "<td nowrap>" is
        is_tag = _WITH_VALUES.fullmatch(attributes) or '="' in attributes or (is_known and name[1:])
    else:  # nor is a name in angle brackets, or a word such as <unk>
        is_tag = is_known or closes or is_empty or "-" in name or ":" in name
    if not is_tag:
        return None
    return match.end(), is_block, not (closes or name in ("br", "hr"))
