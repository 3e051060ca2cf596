# shellcheck shell=bash
# Makes a folder that holds fairseed with every library that it loads. Sourced by ./dev.

# Prints the exact build of each package in $FAIRSEED_ENV whose library one of the given files needs.
linked_packages() {
  local library
  x86_64-conda-linux-gnu-readelf -d "$@" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u |
    while read -r library; do
      grep -lF "\"lib/$library\"" "$FAIRSEED_ENV"/conda-meta/*.json || true
    done | sort -u | sed -E 's|.*/||; s/-([^-]+)-([^-]+)\.json$/=\1=\2/'
}

# install_into BUILD PREFIX cpu|cuda
install_into() {
  local packages
  mapfile -t packages < <(linked_packages "$1"/bin/* "$1"/lib/*.so)
  if [[ $3 == cuda ]]; then
    # The same version's CUDA build takes the place of the CPU's; the programs need no change.
    packages=("${packages[@]/=cpu_mkl*/=cuda130*}")
    export CONDA_OVERRIDE_CUDA=13.0
  fi
  say "installing the libraries into $2"
  "$(package_manager)" create --yes --quiet --prefix "$2" --override-channels --channel conda-forge \
    "${packages[@]}" >&2
  cmake --install "$1" --prefix "$2" --strip >/dev/null
  say "installed; the programs are in $2/bin"
}
