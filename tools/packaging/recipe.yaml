# ./dev package builds this. The versions are those of environment.yml.
package:
  name: fairseed
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
    - cmake --build build-conda --parallel $CPU_COUNT
    - cmake --install build-conda --prefix $PREFIX --strip

requirements:
  build:
    - gxx_linux-64 15.*
    - cmake 4.4.*
    - ninja
  host:
    - libtorch 2.10.* cpu_mkl*
    - libgrpc 1.78.*
    - libprotobuf 6.33.*
    - libabseil 20260107.*
    - libarrow 24.0.* *cpu
    - libparquet 24.0.*
    - libcurl
    - openssl 3.6.*
    - eigen 5.0.*
    - libhwy 1.4.*
    - tbb-devel 2023.1.*
    - sqlitecpp 3.3.*
    - libsqlite
    - libpqxx 8.0.*
    - prometheus-cpp 1.3.*
    - zlib
    - cli11 2.7.*
    - icu 78.*
    - pugixml 1.15.*
    - indicators 2.3.*

tests:
  - script:
      - fairseed generate block --output block
      - fairseed find --edges block/edges.csv --nodes block/nodes.csv --group group -k 5
      - fairseed find --edges block/edges.csv -k 5 --method normal-embedding --epochs 2

about:
  summary: Fair influence maximization, as a CLI and as gRPC services
