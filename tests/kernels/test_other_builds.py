"""The kernels' own tests again, built for an older processor."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite.binding import get_host_cpu_features


def run_kernel_tests(cache, **settings):
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", "tests/memories"]
    selection = ["-k", "plain_rule or best_pattern_wins or energy_and_fields"]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache), **settings}
    root = Path(__file__).parents[2]
    run = subprocess.run(command + selection, cwd=root, env=environment, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()[-3000:]


@pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64") or not get_host_cpu_features()["avx2"],
    reason="needs a processor that can run AVX2",
)
def test_the_memories_follow_their_plain_rules_without_avx512(tmp_path):
    run_kernel_tests(tmp_path, NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="")
