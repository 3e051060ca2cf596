#!/usr/bin/env bash
# Times whole `fairseed find` commands, start-up included, on the public graphs in $FAIRSEED_DATA.
set -euo pipefail
fairseed=$(dirname "${BASH_SOURCE[0]}")/../build/bin/fairseed
: "${FAIRSEED_DATA:?name the folder of public graphs}"

while read -r graph groups k more; do
  TIMEFORMAT="$graph $groups: %R s"
  # shellcheck disable=SC2086 # $more holds several flags.
  time "$fairseed" find --edges "$FAIRSEED_DATA/$graph/edges.csv" \
    --nodes "$FAIRSEED_DATA/$graph/nodes.csv" --group "$groups" -k "$k" $more |
    grep -E '^(Everyone|Worst group)'
done <<'ROWS'
rice age_group 40 --probability 0.01
rice age_group,college 40 --probability 0.01
synthetic-2 group 40 --probability 0.03
synthetic-3 group 40 --probability 0.03
twitter leaning 40 --probability 0.01
antelope-valley ethnicity 15 --probability 0.1 --direction influences
antelope-valley gender,ethnicity 15 --probability 0.1 --direction influences
deezer gender 50
lastfm country 50
ROWS
