"""Declares the value classes that every call makes many of."""

from dataclasses import dataclass, field
from typing import dataclass_transform


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value[Class](cls: type[Class]) -> type[Class]:
    """A dataclass that only the type checker holds frozen. Freezing one at run time makes it slow to create."""
    return dataclass(slots=True, unsafe_hash=True)(cls)
