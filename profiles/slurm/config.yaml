__use_yte__: true
__definitions__:
  - from brainkin.pipeline.options import status_command
# Each rule states its own memory and time, and asks for twice as much on every retry.
executor: slurm
jobs: 100
# Steps that take seconds run beside Snakemake, and --cores does not limit those.
resources:
  login_jobs: 1
retries: 2
latency-wait: 60
# sacct where the cluster keeps accounts, and else squeue.
slurm-status-command: ?status_command()
# Where your cluster needs them:
# default-resources:
#   slurm_partition: "'normal'"
#   slurm_account: "'my-project'"
