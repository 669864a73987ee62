usage:
  mandatory-flags:
    desc: Install brainkin first, with `pip install .`. Without `--configfile`, the workflow runs its simulated demo.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
