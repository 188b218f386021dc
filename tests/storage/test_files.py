"""Permissions, links, full disks and locks."""

import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import plurals, tiny_settings

from hardattn import RawDataset, Transducer
from hardattn.data.corrections import CorrectionsFile
from hardattn.data.outputs import Output
from hardattn.storage.files import write_atomically

pytestmark = pytest.mark.skipif(os.name != "posix", reason="These are POSIX permissions.")
KEEPER = """
import sys
from hardattn import RawDataset
from hardattn.data.corrections import CorrectionsFile

file = CorrectionsFile(sys.argv[1], has_tags=False)
print(flush=True)
input()
for number in range(30):
    file.keep(RawDataset([[sys.argv[2], str(number)]], [["t"]], links=[[(0, 0)]]))
"""


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def row(source, target):
    return RawDataset([[source]], [[target]], links=[[(0, 0)]])


@pytest.fixture
def private(tmp_path):
    path = tmp_path / "private.tsv"
    path.write_bytes(b"old")
    path.chmod(0o600)
    return path


@pytest.mark.parametrize("wanted", [0o600, 0o640, 0o664, 0o400])
def test_a_replaced_file_keeps_its_mode_and_its_draft_is_never_more_open(
    private, monkeypatch, wanted
):
    def watching_open(*arguments, real=os.open, **options):
        descriptor = real(*arguments, **options)
        created.append(stat.S_IMODE(os.fstat(descriptor).st_mode))
        return descriptor

    created = []
    private.chmod(wanted)
    monkeypatch.setattr(os, "open", watching_open)
    write_atomically(private, b"new")
    assert (created, mode(private), private.read_bytes()) == ([0o600], wanted, b"new")


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    write_atomically(tmp_path / "new", b"new", like=tmp_path / "missing")
    assert mode(tmp_path / "new") == mode(tmp_path / "usual")


def test_a_file_keeps_its_group_or_else_the_new_group_gains_nothing(private, monkeypatch):
    def refuse(*_):
        raise PermissionError

    groups = {*os.getgroups(), *([4242] if os.getuid() == 0 else [])} - {private.stat().st_gid}
    if not groups:
        pytest.skip("This user has only one group.")
    os.chown(private, -1, group := min(groups))
    private.chmod(0o660)
    write_atomically(private, b"new")
    assert (private.stat().st_gid, mode(private)) == (group, 0o660)
    monkeypatch.setattr(os, "chown", refuse)
    write_atomically(private, b"newer")
    assert mode(private) == 0o600


def test_a_link_stays_and_its_file_is_replaced(private, tmp_path):
    (link := tmp_path / "link").symlink_to(private.name)
    write_atomically(link, b"new")
    assert (link.is_symlink(), private.read_bytes(), mode(private)) == (True, b"new", 0o600)


def test_a_pipe_is_neither_read_nor_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="pipe is a device or a pipe"):
        Output(pipe, "answers", overwrite=True).write(b"new")
    assert pipe.is_fifo()


def test_the_files_beside_a_private_model_are_private(tmp_path, monkeypatch):
    def watching_replace(draft, path, real=os.replace):
        modes[path.name] = mode(draft)
        real(draft, path)

    modes = {}
    Transducer(tiny_settings(tmp_path)).fit(plurals(4))
    (tmp_path / "tiny.safetensors").chmod(0o600)
    monkeypatch.setattr(os, "replace", watching_replace)
    Transducer(tiny_settings(tmp_path)).fit(plurals(4))
    models = [each for name, each in modes.items() if name.startswith("tiny.")]
    assert models == [0o600] * 2  # These are the unfinished state and the model.


def test_a_full_disk_is_reported_with_the_name_of_the_file(private, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left on device: '.*private\.tsv'"):
        write_atomically(private, b"new")
    assert private.read_bytes() == b"old"


def test_processes_that_share_a_corrections_file_lose_no_row(tmp_path):
    path, pipes = tmp_path / "c.tsv", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    keepers = [subprocess.Popen([sys.executable, "-c", KEEPER, path, s], **pipes) for s in "ab"]
    for keeper in keepers:
        keeper.stdout.readline()
    for keeper in keepers:
        os.write(keeper.stdin.fileno(), b"\n")
    for keeper in keepers:
        keeper.communicate()
    assert len(CorrectionsFile(path, has_tags=False).read()) == 60


def test_threads_that_keep_and_remove_corrections_lose_no_change(tmp_path):
    def work(source):
        file = CorrectionsFile(tmp_path / "c.tsv", has_tags=False)
        for number in range(10):
            file.keep(row(f"{source}{number}", "t"))
        file.remove(row(f"{source}0", "t"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    assert len(CorrectionsFile(tmp_path / "c.tsv", has_tags=False).read()) == 36


def test_of_several_kinds_of_output_for_one_new_path_exactly_one_is_written(tmp_path):
    outputs = [Output(tmp_path / "out", kind) for kind in "abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(output.write, output.kind.encode()) for output in outputs]
    [written] = [each for each, job in zip(outputs, jobs, strict=True) if not job.exception()]
    assert written.path.read_text() == written.kind
