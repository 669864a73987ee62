# The dependencies. docs/install.md adds brainkin itself.
name: brainkin
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - -r requirements.txt
