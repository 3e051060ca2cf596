"""Hatchling's hook: a wheel gets the generated code, and a source archive the contract."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ContractHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source archive has its own copy, and a checkout has the server's.
        protos = root / "proto" if (root / "proto").is_dir() else root.parents[1] / "proto"
        if self.target_name == "sdist":
            build_data["force_include"][str(protos / "fairseed/v1")] = "proto/fairseed/v1"
        else:
            subprocess.run([sys.executable, root / "build_support/stubs.py", protos], check=True)
