#!/usr/bin/env bash
# Sets the modelled cycles of each Cool program beside those of its twin in C under gcc -O2.
# Both run on the simulator from `main` on, so the collector, `malloc` and `free` all count.
# usage: compare.sh [SYSYC [FLAG...]]
set -euo pipefail
here=$(dirname -- "$0")
sysyc=${1:-$here/../../target/release/sysyc}
scratch=$(mktemp -d)
trap 'rm -r -- "$scratch"' EXIT

# Runs the executable $2 of the case $1, checks its output, and prints its cycles.
cycles() {
    "$sysyc" run --core=boom "$2" <"$1.in" >"$scratch/out" 2>"$scratch/counts"
    echo 0 >>"$scratch/out"
    cmp -- "$scratch/out" "$1.out" >&2
    grep -oE '[0-9]+ cycles' "$scratch/counts" | cut -d' ' -f1
}

for program in "$here"/*.cl; do
    case=${program%.cl} && name=${case##*/}
    "$sysyc" -O2 "${@:2}" --emit=exe "$program" -o "$scratch/cool"
    riscv64-linux-gnu-gcc -O2 -static "$here/twins/$name.c" -o "$scratch/c"
    cool=$(set -e; cycles "$case" "$scratch/cool")
    c=$(set -e; cycles "$case" "$scratch/c")
    echo "$name $cool $c"
done | awk '
    BEGIN { printf "%-12s %10s %10s %8s\n", "Mcycles", "Cool", "C", "C/Cool" }
    { printf "%-12s %10.2f %10.2f %8.2f\n", $1, $2 / 1e6, $3 / 1e6, $3 / $2; sum += log($3 / $2) }
    END { if (NR) printf "%-34s %8.2f\n", "geometric mean", exp(sum / NR) }'
