"""The version of this installation."""

import re
from functools import cache


@cache
def own_version() -> str:
    from importlib.metadata import version

    return version("wmlens")


def release_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def extension_version() -> str:
    """Browsers take nothing but numbers."""
    return ".".join(map(str, release_numbers(own_version())))
