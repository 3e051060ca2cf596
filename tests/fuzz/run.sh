#!/usr/bin/env bash
# Builds the fuzzer of users' files with libFuzzer, ASan and UBSan in build-fuzz/, and runs it.
#
#   FAIRSEED_ENV=ENVIRONMENT CXX=clang++ tests/fuzz/run.sh [SECONDS]
#
# Clang 21 builds it, and 14 is too old.
# With 0 seconds it only builds. An input that fails is written to build-fuzz/; once it is fixed,
# put it in tests/fuzz/corpus/, which the tests replay.
set -euo pipefail
cd "$(dirname "$0")/../.."
environment=${FAIRSEED_ENV:?set FAIRSEED_ENV to the environment that ./dev made}
seconds=${1:-120}
out='build-fuzz'
mkdir -p "$out/corpus"

# Only what changed is compiled again.
{
  cat <<NINJA
builddir = $out
cxx = ${CXX:-clang++} -std=c++20 -O1 -gline-tables-only -DNDEBUG -DNDEBUG_SANITIZER \$
  -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \$
  -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute
rule compile
  command = \$cxx -I. -isystem $environment/include -MD -MF \$out.d -c \$in -o \$out
  depfile = \$out.d
rule link
  command = \$cxx \$in -o \$out -L$environment/lib -Wl,-rpath,$environment/lib -Wl,--as-needed \$
    -larrow -lparquet -licuuc -lpugixml -ltbb $environment/lib/libabsl_*.so
NINJA
  objects=()
  for source in tests/fuzz/*.cc lib/io/*.cc lib/base/*.cc lib/graph/*.cc; do
    [[ $source == */export_vectors.cc ]] && continue
    objects+=("$out/$source.o")
    echo "build $out/$source.o: compile $source"
  done
  echo "build $out/import_fuzzer: link ${objects[*]}"
} >"$out/build.ninja"
"$environment/bin/ninja" -f "$out/build.ninja" -j "$(nproc)"

((seconds > 0)) || exit 0
export ASAN_OPTIONS=detect_container_overflow=0:malloc_context_size=2:quarantine_size_mb=16
"$out/import_fuzzer" -max_total_time="$seconds" \
  -max_len=1024 -timeout=10 -artifact_prefix="$out/" "$out/corpus" tests/fuzz/corpus
