"""Starts a private server for this process."""

import contextlib
import hashlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
import weakref
from pathlib import Path
from typing import IO

from fairseed._channel import StrPath
from fairseed._client import Client
from fairseed._deadline import Timeout
from fairseed._errors import Error

_START_SECONDS = 60
# Runs the server until a line or the end arrives on standard input, and then removes the folder.
# The input ends with this process, so nothing stays behind even if that is killed.
_SUPERVISOR = """
folder=$1; shift
exec 3<&0
"$@" 3<&- & server=$!
(read -r line <&3; kill "$server") & reader=$!
wait "$server"
kill "$reader" 2>/dev/null
rm -rf "$folder"
"""
_supervisors: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


def local(
    *,
    data_dir: StrPath | None = None,
    import_from: StrPath | None = None,
    threads: int = 0,
    program: StrPath | None = None,
    timeout: Timeout = None,
    progress: bool | None = None,
) -> Client:
    """Starts `fairseed serve` on loopback, and returns the one client that has its token.

    The server stops when the client is closed or this process ends.

    Args:
        data_dir: Keeps graphs and results for a later server. Default: a temporary folder.
        import_from: The folder under which import_graph may read. Default: none.
        threads: Threads for sampling. Default: all cores.
        program: The `fairseed` program. Default: the one beside this Python, or on the PATH.
        timeout: As for Client.
        progress: As for Client.
    """
    command = [_find(program), "serve", "--listen=127.0.0.1:0", "--grace=0", f"--threads={threads}"]
    token = f"fs_{secrets.token_hex(32)}"
    folder = Path(tempfile.mkdtemp(prefix="fairseed-"))
    _write_access_file(folder / "access.json", token, import_from)
    command += [f"--access={folder / 'access.json'}", f"--data-dir={data_dir or folder / 'data'}"]
    # The open file outlasts the folder, and then still says why the server failed.
    with (folder / "log").open("wb") as sink, (folder / "log").open("rb") as log:
        supervisor = subprocess.Popen(
            ["/bin/sh", "-c", _SUPERVISOR, "fairseed-supervisor", folder, *command],
            stdin=subprocess.PIPE,
            stdout=sink,
            stderr=sink,
            start_new_session=True,  # Ctrl-C is for the job, and must not stop the server.
        )
        _supervisors.add(supervisor)
        try:
            client = Client(
                _await_address(supervisor, log), token=token, timeout=timeout, progress=progress
            )
        except BaseException:
            _stop(supervisor, os.getpid())
            raise
    # Results share the connection, and need the server for their files.
    client._on_close = weakref.finalize(client._connection, _stop, supervisor, os.getpid())
    return client


def _find(program: StrPath | None) -> str:
    folders = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    found = shutil.which(os.fspath(program or "fairseed"), path=folders)
    if found is None:
        raise FileNotFoundError(
            f"cannot find the program {program or 'fairseed'}; install the server, or give the "
            "path of its bin/fairseed as `program`"
        )
    return found


def _write_access_file(path: Path, token: str, import_from: StrPath | None) -> None:
    """The token keeps out the machine's other users."""
    digest = hashlib.sha256(token.encode()).hexdigest()
    tokens = [{"name": "python", "scope": "SCOPE_ADMIN", "sha256": digest}]
    locations = [] if import_from is None else [os.path.abspath(import_from)]
    tenant = {"name": "default", "tokens": tokens, "importLocations": locations}
    path.write_text(json.dumps({"tenants": [tenant]}))


def _await_address(supervisor: "subprocess.Popen[bytes]", log: IO[bytes]) -> str:
    deadline = time.monotonic() + _START_SECONDS
    output = b""
    while supervisor.poll() is None and time.monotonic() < deadline:
        output += log.read()
        for line in output.split(b"\n")[:-1]:
            if line.startswith(b"{") and b'"listening"' in line:
                return str(json.loads(line)["address"])
        time.sleep(0.01)
    cause = (output + log.read()).decode(errors="replace").strip()
    raise Error("UNAVAILABLE", "", f"the local server did not start: {cause}")


def _stop(supervisor: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's server alone.
        # A line, because a child that C code has forked keeps the pipe from ending.
        with contextlib.suppress(BrokenPipeError):
            supervisor.communicate(b"\n")


def _close_inherited_pipes() -> None:
    """A forked child's copy of a pipe would keep the server running once its parent is killed."""
    for supervisor in _supervisors:
        if supervisor.stdin is not None:
            supervisor.stdin.close()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_close_inherited_pipes)
