"""Shell commands that messages suggest."""

import os
import shlex
import shutil
import sys
import unicodedata
from contextvars import ContextVar

_PROGRAM_VARIABLE = "THATAWAY_PROGRAM"
_SAFE_PUNCTUATION = "_,.'’-"

folder_options = ContextVar("folder_options", default="")
"""Those of the current call's settings, for the commands that its notices suggest."""


def program() -> str:
    """What this user types to run Thataway. `./run` names itself in the environment."""
    if launcher := os.environ.get(_PROGRAM_VARIABLE):
        return shlex.quote(launcher)
    return "thataway" if shutil.which("thataway") else f"{shlex.quote(sys.executable)} -m thataway"


def quoted(name: str) -> str:
    """A name as one safe argument in any shell. Names come from map data, and an agent may run the command."""
    words = " ".join("".join(sign if _is_safe(sign) else " " for sign in name).split()).lstrip("-")
    return words if words.isalnum() else f'"{words}"'


def _is_safe(sign: str) -> bool:
    is_vowel_sign_or_accent = unicodedata.category(sign).startswith("M")
    return sign.isalnum() or is_vowel_sign_or_accent or sign in _SAFE_PUNCTUATION
