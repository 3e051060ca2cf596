"""Checks the rules on which folder may include which."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*(?:#\s*include|import(?: public)?)\s*["<]([^">]+)[">]', re.MULTILINE)
ORCHESTRATOR = ["api", "jobs", "calls", "steps", "catalog"]  # Each uses only those after it.
ALGORITHMS = [
    "graph",
    "influence",
    "learning",
    "sampling",
    "estimation",
    "selection",
    "embedding",
    "evaluation",
    "inference",
]
TRANSPORT_AND_STORAGE = (
    "google/",
    "fairseed/",
    "grpc",
    "arrow/",
    "parquet/",
    "pqxx/",
    "SQLiteCpp/",
    "services/",
    "cli/",
    "lib/access/",
    "lib/campaign/",
    "lib/io/",
    "lib/report/",
    "lib/rpc/",
    "lib/storage/",
)


class Layers(unittest.TestCase):
    def assert_includes_none(self, folder, forbidden, but=()):
        files = [
            file for file in (ROOT / folder).rglob("*") if file.suffix in (".h", ".cc", ".proto")
        ]
        self.assertTrue(files, f"{folder} has no sources")
        found = [
            f"{file.relative_to(ROOT)} includes {path}"
            for file in files
            for path in INCLUDE.findall(file.read_text())
            if path.startswith(forbidden) and path not in but
        ]
        self.assertEqual(found, [])

    def test_the_cli_includes_no_insides_of_a_service(self):
        self.assert_includes_none(
            "cli", ("services/", "fairseed/internal/"), but=["services/embedded/programs.h"]
        )

    def test_no_library_includes_a_program(self):
        self.assert_includes_none("lib", ("services/", "cli/"))

    def test_the_orchestrators_folders_include_only_later_ones(self):
        for i, folder in enumerate(ORCHESTRATOR):
            earlier = tuple(f"services/orchestrator/{other}/" for other in ORCHESTRATOR[:i])
            self.assert_includes_none(f"services/orchestrator/{folder}", earlier)

    def test_the_public_contract_imports_no_internal_one(self):
        self.assert_includes_none("proto/fairseed/v1", ("fairseed/internal/",))

    def test_the_algorithms_know_no_transport_or_storage(self):
        for library in ["base", *ALGORITHMS]:
            self.assert_includes_none(f"lib/{library}", TRANSPORT_AND_STORAGE)
