"""The memory guard under the cgroups of containers, Slurm and systemd, laid out in a folder."""

import sys

import pytest

import consensus_graph as cg
from consensus_graph.support.memory import available_bytes, require_memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="cgroups")

GB = 10**9
STEP = "slurm/uid_1/job_7/step_0"
VERSIONS = {
    1: (f"4:memory:/{STEP}", "cgroup cgroup rw,memory", "memory.limit_in_bytes", 2**63 - 4096, "total_"),
    2: (f"0::/{STEP}", "cgroup2 cgroup2 rw", "memory.max", "max", ""),
}


@pytest.fixture(params=VERSIONS)
def job(request, tmp_path, monkeypatch):
    """Puts this process in a step of a job, with the limit on the job."""
    from proclimits import _cgroup, clear_cache

    membership, mount, limit_file, no_limit, prefix = VERSIONS[request.param]
    root = tmp_path / "groups"
    (root / STEP).mkdir(parents=True)
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    (tmp_path / "mountinfo").write_text(f"30 20 0:26 / {root} rw - {mount}\n")
    monkeypatch.setattr(_cgroup, "_PROC_SELF_CGROUP", tmp_path / "cgroup")
    monkeypatch.setattr(_cgroup, "_PROC_SELF_MOUNTINFO", tmp_path / "mountinfo")

    def limited(limit, used, cache=0):
        for group in [root / STEP, *(root / STEP).parents[:4]]:
            (group / limit_file).write_text(f"{limit if group.name == 'job_7' else no_limit}\n")
            (group / ("memory.usage_in_bytes" if prefix else "memory.current")).write_text(f"{used}\n")
            (group / "memory.stat").write_text(f"{prefix}inactive_file 0\n{prefix}active_file {cache}\n")
        clear_cache()

    yield limited
    clear_cache()


def test_the_limit_of_an_enclosing_group_counts_with_all_that_runs_in_it(job):
    job(3 * GB, used=28 * GB // 10)
    assert available_bytes() == 0.2 * GB
    with pytest.raises(cg.TooLargeError, match=r"limit is the 0\.2 GB"):
        require_memory(GB, "A matrix", "Ask for less.")


def test_cached_files_count_as_free(job):
    job(3 * GB, used=29 * GB // 10, cache=2 * GB // 10)
    assert available_bytes() == 0.3 * GB
