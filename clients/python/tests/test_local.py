import pytest
from support import eventually, start_python

import fairseed


def test_no_one_else_can_use_it(client):
    with pytest.raises(fairseed.Error, match="TOKEN_MISSING"):
        fairseed.Client(client.server).get_graph("town")


def test_a_data_folder_is_kept(tables, tmp_path):
    with fairseed.local(data_dir=tmp_path) as first:
        graph = first.upload_graph("town", tables[0])
    with fairseed.local(data_dir=tmp_path) as second:
        assert second.get_graph("town") == graph


@pytest.mark.parametrize("killed", [False, True])
def test_it_ends_with_its_process_and_leaves_nothing(tmp_path, killed):
    script = "import fairseed; client = fairseed.local(); print(flush=True); input()"
    owner = start_python(script, TMPDIR=str(tmp_path))
    owner.stdout.readline()
    assert list(tmp_path.glob("fairseed-*/data"))
    if killed:
        owner.kill()
    assert owner.communicate("\n", timeout=60)[1] == ""
    # The folder is removed once the server has ended.
    eventually(lambda: not list(tmp_path.iterdir()))


def test_a_forked_child_does_not_keep_it_running(tmp_path):
    script = (
        "import os, fairseed; client = fairseed.local()\n"
        "if os.fork() == 0: print(flush=True); os.read(0, 1); os._exit(0)\n"
        "os.wait()"
    )
    with start_python(script, TMPDIR=str(tmp_path)) as owner:  # The child ends with its input.
        owner.stdout.readline()
        assert list(tmp_path.glob("fairseed-*/data"))
        owner.kill()
        eventually(lambda: not list(tmp_path.iterdir()))


def test_a_failed_start_says_why(tmp_path):
    with pytest.raises(FileNotFoundError, match="install the server"):
        fairseed.local(program=tmp_path / "fairseed")
    with pytest.raises(fairseed.Error, match="did not start: .*--threads"):
        fairseed.local(threads=-1)
