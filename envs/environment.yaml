# conda env create -f envs/environment.yaml, then `pip install --no-deps .` inside it.
name: brainkin
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r requirements.txt
