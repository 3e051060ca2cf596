# The oldest version of each library that pyproject.toml allows, and what the tests need.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - googleapis-common-protos=1.65
  - grpcio=1.62
  - pandas=2.1
  - protobuf=4.25
  - pyarrow-core=16.1.*=*cpu
  - libparquet=16.1
  - tenacity=8.2
  - tqdm=4.66
  - networkx=3
  - polars=1
  - python-duckdb=1
  - ipykernel
  - pytest=9
