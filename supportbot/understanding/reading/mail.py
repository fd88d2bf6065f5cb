"""Keeps only the customer's own words of a pasted mail. The rest is blanked, so that positions stay as they were.

The libraries for this go by lines, but a mail that is pasted into a one-line prompt has none.
"""

import re

from supportbot.language import Words
from supportbot.language.lexicon import alternation

_HEADER = r"-{2,} ?(?:original|forwarded) message.*\n|(?:from|to|cc|date|sent): .*\n|subject:(?: *(?:re|fwd?):)*"
_HEADERS = re.compile(rf"\A(?:\s*(?:{_HEADER}))+", re.IGNORECASE)
_SALUTATION = re.compile(r"\A\s*Dear(?: [\w./]+){1,4}(?=[,\n]\s*\w)")  # "Dear Manager" asks for no manager.
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
_ATTRIBUTION = r"\bOn [^>]{0,40}\d[^>]{0,120}?(?:>\s?)?wrote:"
_QUOTE_IN_LINES = re.compile(rf"{_ATTRIBUTION}(?=\s*\n>)")
_QUOTE_TO_THE_END = re.compile(
    rf"{_ATTRIBUTION}|-{{2,}} ?(?i:original|forwarded) [Mm]essage|\bFrom: .{{1,100}}\s(?:Sent|Date|To): |\n-- ?\n"
)
_POSTSCRIPT = re.compile(r"\bP\.?S\b\W*(.+)")
_NAME = r"(?!I\b)[^\W\d_a-z][\w.'-]*"


class MailTrimmer:
    def __init__(self, words: Words) -> None:
        sign_off, starts = f"(?i:{alternation(words['sign_offs'])})", r"(?:(?<=[.!?] )|(?<=\n))"
        objection = (
            f"(?i:{alternation([*words['negations'], *words['hedges'], *words['conditions'], *words['wrong']])})"
        )
        self._ending = re.compile(
            rf"(?<=\n){sign_off}[,.!]? *\n\s*(?:\S+ ?){{1,4}}(?:\n|\Z)"  # a name on the next line
            rf"|{starts}{sign_off}, (?:{_NAME}(?: |\Z)){{1,4}}(?![a-z])"  # or on the same one
            rf"|{starts}{sign_off}[.!]\s+(?:{_NAME} ?){{1,3}}\s*\Z"
            # or a name alone: to end on, or in full with details below it
            rf"|(?<=[.!?]\n\n)(?!.{{0,40}}{objection}){_NAME}(?:(?: {_NAME}){{1,2}}(?:\n|\s*\Z)|\s*\Z)"
            rf"|(?:{starts}|(?=[A-Z]))(?i:{alternation(words['footers'])})"
        )

    def own_words(self, text: str) -> str:
        for pattern in (_HEADERS, _SALUTATION, _QUOTE_IN_LINES, _QUOTED_LINE):
            text = pattern.sub(lambda part: " " * len(part[0]), text)
        text = _blanked_from(_QUOTE_TO_THE_END, text)
        body, postscript = _blanked_from(self._ending, text), _POSTSCRIPT.search(text)
        if postscript and postscript.start() > len(body.rstrip()):
            start, end = postscript.span(1)
            return f"{body[: start - 1]}\n{text[start:end]}{body[end:]}"
        return body

    def quoted_words(self, text: str) -> str:
        start = _QUOTE_TO_THE_END.search(text)
        quote = text[start.end() :] if start else "\n".join(_QUOTED_LINE.findall(text))
        return self.own_words(re.sub(r"(?m)^[ \t>-]+", "", quote)).strip()


def _blanked_from(ending: re.Pattern[str], text: str) -> str:
    """An ending counts only after some words, or a forwarded mail would leave nothing."""
    found = ending.search(text, len(text) - len(text.lstrip()) + 1)
    return text[: found.start()].ljust(len(text)) if found and re.search(r"\w.*\w", text[: found.start()]) else text
