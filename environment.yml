# Everything that building, running and testing need. The linters are in .ci/linters.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=15
  - cmake=4.4
  - ninja=1.13
  - ccache=4
  - libtorch=2.10.*=cpu_mkl*
  - libgrpc=1.78
  - libprotobuf=6.33
  - libabseil=20260107
  - libarrow=24.0.*=*cpu
  - libparquet=24.0
  - openssl=3.6
  - eigen=5.0
  - libhwy=1.4
  - tbb-devel=2023.1
  - sqlitecpp=3.3
  - libpqxx=8.0
  - prometheus-cpp=1.3
  - cli11=2.7
  - icu=78
  - pugixml=1.15
  - indicators=2.3
  - gtest=1.17
  - benchmark=1.9
  - grpcurl=1.9
