"""Runs the shell blocks of each page in order, and checks the output and the links that it shows.

A block after the comment <!-- not run: WHY --> is left out. The lines of a block after
<!-- output --> must all have been printed.
"""

import re
import socket

from support import ROOT, ServerTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- ([a-z ]+)[^\n]*-->\n)?```(\w*)\n(.*?)```", re.DOTALL)
# A reader would wait for the servers that a block starts.
AWAIT = "until (: </dev/tcp/127.0.0.1/7450) 2>/dev/null; do sleep 0.1; done; sleep 2\n"
DEV = """#!/bin/sh
case $1 in run) shift; exec fairseed "$@" ;; exec) shift; exec "$@" ;; test) ;; *) exit 2 ;; esac
"""


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(ServerTest):
    def run_page(self, page):
        script, shown = "", []
        for mark, language, text in BLOCK.findall(page.read_text()):
            if mark.strip() == "output":
                shown += text.splitlines()
            elif language == "sh" and mark != "not run":
                script += text + (AWAIT if "&\n" in text else "")
        folder = self.dir / page.stem
        folder.mkdir()
        (folder / "dev").write_text(DEV)
        (folder / "dev").chmod(0o755)
        for name in ("examples", "docker", "deploy"):
            (folder / name).symlink_to(ROOT / name)
        end = "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT"
        shell = self.start("bash", "-eo", "pipefail", "-c", f"{end}\ncd {folder}\n{script}")
        self.assertEqual(shell.process.wait(timeout=200), 0, shell.log.read_text())
        for line in shown:
            self.assertIn(line, shell.log.read_text())

    def test_commands_work(self):
        for port in range(7450, 7455):
            with socket.create_server(("127.0.0.1", port)):  # Or a page would call someone's own.
                pass
        for page in PAGES:
            with self.subTest(page.name):
                self.run_page(page)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
