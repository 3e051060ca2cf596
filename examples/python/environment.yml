# What client.py needs; with pip, grpcio and grpcio-tools. mypy and ruff check it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - grpcio=1.78
  - grpcio-tools=1.78
  - mypy=1
  - ruff=0
