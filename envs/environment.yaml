# The dependencies. docs/install.md adds brainkin itself.
name: brainkin
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r requirements.txt
