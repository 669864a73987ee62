"""The SLURM profile, on a real one-node cluster that listens on loopback only."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import brainkin, command, editable_copy, replace_once, wait_for
from pair_study import Study
from small_study import SmallStudy, visible

ON_SLURM = ["--profile", "slurm", "--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1]
CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
"""

pytestmark = pytest.mark.xdist_group("slurm")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def cluster():
    """Yields the environment in which SLURM's commands reach this cluster."""
    if "BRAINKIN_TEST_SLURM" not in os.environ:
        pytest.skip("set BRAINKIN_TEST_SLURM, as root and with Debian's slurmctld, slurmd, slurm-client and munge")
    with tempfile.TemporaryDirectory() as name:
        folder, host = Path(name), socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(
            CONFIG.format(host=host, ports=[free_port(), free_port()], user=getpass.getuser(), folder=folder)
        )
        (folder / "munge.key").write_bytes(os.urandom(128))
        # Snakemake's job step drops SLURM_CONF, and srun would then search the network for a controller.
        (folder / "srun").write_text(f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n')
        (folder / "srun").chmod(0o755)
        env = os.environ | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}:{os.environ['PATH']}"}
        munge = [
            f"--{option}={folder}/munge.{option.partition('-')[0]}"
            for option in ("socket", "key-file", "pid-file", "seed-file")
        ]
        daemons = [subprocess.Popen(["munged", "--foreground", "--force", *munge])]
        try:
            wait_for((folder / "munge.socket").exists)
            daemons += [subprocess.Popen([daemon, "-D"], env=env) for daemon in ("slurmctld", "slurmd")]
            wait_for(lambda: "idle" in subprocess.run(["sinfo"], env=env, capture_output=True, text=True).stdout)
            yield env
        finally:
            subprocess.run(["scancel", "--me"], env=env)
            for daemon in daemons[::-1]:
                daemon.terminate()
                daemon.wait()


def cancelling_pair_jobs(arguments, env, log):
    """Run the command, and cancel the first jobs that compare pairs. Returns its status."""

    def cancel():
        listed = subprocess.run(["squeue", "-h", "-t", "R", "-o", "%i %k"], env=env, capture_output=True, text=True)
        jobs = [line.split()[0] for line in listed.stdout.splitlines() if "compare" in line]
        return jobs and subprocess.run(["scancel", *jobs], env=env)

    with log.open("w") as file:
        run = subprocess.Popen(command(*arguments), env=env, stdout=file, stderr=file)
    try:
        wait_for(lambda: run.poll() is not None or cancel())
        return run.wait(400)
    finally:
        run.terminate()


def test_after_scancel_the_same_command_or_a_retry_gives_a_local_runs_numbers(cluster, small_cohort, tmp_path):
    local, remote = (Study(small_cohort, tmp_path / name) for name in ("local", "remote"))
    local.rows = remote.rows = local.rows[:4]
    brainkin(*local.arguments())
    arguments, log = [*remote.arguments(pairs_per_job=3), *ON_SLURM], tmp_path / "log"
    assert cancelling_pair_jobs([*arguments, "--retries", 0], cluster, log) != 0
    assert cancelling_pair_jobs(arguments, cluster, log) == 0, log.read_text()
    assert "Trying to restart job" in log.read_text()
    np.testing.assert_array_equal(remote.values(), local.values())


def test_a_small_study_runs_one_job_at_a_time_on_the_login_node(cluster, tmp_path):
    study = SmallStudy(tmp_path / "study")
    study.config |= {"folds_per_job": 1}
    study.config["biomarkers"]["folds"] = 6
    events = re.findall(r"^(localrule|rule|Finished jobid)", study.run("summary.json", *ON_SLURM, env=cluster), re.M)
    assert events == ["localrule", "Finished jobid"] * 9


def test_a_large_study_leaves_the_login_node_nothing_and_gives_a_local_runs_files(cluster, small_cohort, tmp_path):
    package, env = editable_copy(tmp_path / "product")
    replace_once(package / "pipeline/resources.py", "SECONDS = 300,", "SECONDS = 0,")
    study, env = SmallStudy(tmp_path / "study", small_cohort), cluster | {"PYTHONPATH": env["PYTHONPATH"]}
    study.config["mri"]["methods"] = ["auto"]
    printed = study.run(*ON_SLURM, env=env)
    assert re.findall(r"^localrule (\w+)", printed, re.M) == ["cohort", "all"]
    assert {"brain_template", "map_brains", "compare_groups", "model"} < set(
        re.findall(r"slurm_logs/rule_(\w+)", printed)
    )
    study.run(out=study.folder / "local")
    assert visible(study.out) == visible(study.folder / "local")
