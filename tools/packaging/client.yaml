# ./dev package builds this. The versions are those of clients/python/pyproject.toml.
package:
  name: fairseed-python
  version: 0.1.0

source:
  - path: ../../clients/python
  - path: ../../proto
    target_directory: proto

build:
  number: 0
  noarch: python
  script: python -m pip install --no-deps --no-build-isolation .

requirements:
  host:
    - python 3.12.*
    - pip
    - hatchling >=1.27
    - grpcio-tools 1.78.*
  run:
    - python >=3.11
    - googleapis-common-protos >=1.70
    - grpcio >=1.78
    - pandas >=2.2
    - protobuf >=6.33.5
    # These two are the part of conda-forge's pyarrow that the client uses.
    - pyarrow-core >=21
    - libparquet
    - tenacity >=9
    - tqdm >=4.66

tests:
  - python:
      imports: [fairseed]

about:
  summary: The Python client of fairseed
