"""Real servers and programs, on loopback. FAIRSEED_BIN names the folder of the programs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parents[1]
TOWN = ROOT / "examples/town"
# Options with which a job runs until it is cancelled.
ENDLESS = {"k": 5, "diffusion": {"probability": 0.5}, "simulation": {"cascades": 10**9}}


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def start_python(script, *arguments, **variables):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", script, *arguments],
        env=os.environ | {"PYTHONPATH": str(PACKAGE / "src")} | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def words(result):
    """What it prints, on one line."""
    return " ".join(str(result).split())


def eventually(condition):
    end = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < end, "it never came true"
        time.sleep(0.02)
    return result


class Server:
    """`fairseed serve`. It starts again at the same address, with the same stores."""

    def __init__(self, folder, *flags):
        self.command = ["fairseed", "serve", f"--data-dir={folder}", *flags]
        self.address = "127.0.0.1:0"
        self.start()

    def start(self):
        with tempfile.NamedTemporaryFile() as sink:
            command = [*self.command, f"--listen={self.address}"]
            self.process = subprocess.Popen(command, stdout=sink, stderr=sink)
            log = Path(sink.name)
            eventually(lambda: '"listening"' in log.read_text() or self.process.poll() is not None)
            lines = [line for line in log.read_text().splitlines() if '"listening"' in line]
            assert lines, log.read_text()
        self.address = json.loads(lines[0])["address"]

    def kill(self):
        self.process.kill()
        self.process.wait()
