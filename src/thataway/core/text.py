"""Cleans text from outside: map data, feeds, links, remote servers and requests."""

import re
import unicodedata

_BREAKS = re.compile(r"[\t\n\v\f\r\x85\u2028\u2029]+")
# Unicode's Default_Ignorable_Code_Point, with the control characters, surrogates and interlinear annotation marks.
_INVISIBLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U00013430-\U0001343f\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_JOINERS = "\u200c\u200d"
_EMOJI_SELECTORS = "\ufe0e\ufe0f"
_EMOJI_JOINT = "\ufe0f\u200d"
_JOINING_SCRIPTS = re.compile(r"[\u0600-\u109f\u1780-\u18af\u1b00-\u1bff\ua840-\ua9df\ufb50-\ufdff\ufe70-\ufefc]")
_MONGOLIAN_SELECTORS = re.compile(r"[\u1820-\u18aa][\u180b-\u180f]")
_IDEOGRAPH_SELECTORS = re.compile(r"[\u3400-\u9fff\U00020000-\U0003ffff][\ufe00-\ufe02\U000e0100-\U000e011f]")


def clean(text: str) -> str:
    """One line without control, direction or invisible characters.

    A joiner or variation selector stays where it shapes the character before it, as in Persian, Sinhala, Japanese
    names and emoji. Runs of them, which can hold hidden text, do not.
    """
    if text.isascii() and text.isprintable():
        return text
    return _INVISIBLE.sub(_shaping_part, _BREAKS.sub(" ", text))


def _shaping_part(run: re.Match[str]) -> str:
    before, marks = run.string[max(0, run.start() - 1) : run.start()], run[0]
    if not before:
        return ""
    if unicodedata.category(before) in ("So", "Sk"):
        return marks if marks == _EMOJI_JOINT or (len(marks) == 1 and marks in _EMOJI_SELECTORS + _JOINERS) else ""
    is_needed = (
        (marks[0] in _JOINERS and _JOINING_SCRIPTS.match(before))
        or _MONGOLIAN_SELECTORS.match(before + marks[0])
        or _IDEOGRAPH_SELECTORS.match(before + marks[0])
    )
    return marks[0] if is_needed else ""
