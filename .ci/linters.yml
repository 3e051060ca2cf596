channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1
  - buf=1.66
  - shellcheck=0.11
  - actionlint=1.7
