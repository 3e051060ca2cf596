# What the client needs, and what builds, tests and lints it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - grpcio=1.78
  - googleapis-common-protos=1
  - protobuf=6
  - pandas=3
  - pyarrow-core=24.0.*=*cpu
  - libparquet=24.0
  - tenacity=9
  - tqdm=4
  - networkx=3
  - polars=1
  - python-duckdb=1
  - ipykernel
  - grpcio-tools=1.78
  - hatchling=1
  - pip
  - pytest=9
  - mypy=1
  - pandas-stubs
  - types-protobuf
  - types-tqdm
  - ruff=0
