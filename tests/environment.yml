# The real servers and tools that the tests start. Tests of a missing one are skipped.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql=18
  - minio-server=2025.01
  - etcd=3.4.16
  - kubernetes-server=1.34
  - kubernetes-client=1.34
  - kubernetes-helm=4.2
  - docker-compose=5
  - python=3.13
  - pyyaml=6
  - jsonschema=4
  - nodejs=24
  - curl=8
  - jq=1
