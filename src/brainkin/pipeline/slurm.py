"""What the SLURM profile asks of the cluster."""

import shutil
import subprocess


def status_command() -> str:
    """`squeue` forgets a job soon after it ends, so `sacct` is better. But that is installed with no accounts too."""
    asking = ["sacct", "--noheader", "--allocations", "--starttime", "now"]
    return "sacct" if shutil.which("sacct") and not subprocess.run(asking, capture_output=True).returncode else "squeue"
