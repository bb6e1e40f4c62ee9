"""Puts the VS Code extension into a release's wheel. Any other build goes without, and so needs no Node."""

import os
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CarryVsix(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if vsix := os.environ.get("WMLENS_RELEASE_VSIX"):
            build_data["force_include"][vsix] = "wmlens/install/wmlens.vsix"
