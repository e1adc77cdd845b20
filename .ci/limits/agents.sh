# shellcheck shell=bash disable=SC2154
# Limits of what an agent sends back. `run` sources this file, and sets what it uses.
groups+=(output)

output() {
    fresh
    reply A file:sources/a.md
    pad "$scratch/reply" $((16 * mib))
    check works "an agent's output, 16 MiB" 0 '1 done' "${research[@]}"
    fresh
    { printf '%*s' $((16 * mib)) '' && entry A file:sources/a.md; } >"$scratch/reply"
    check refused "an agent's output, past 16 MiB" 1 '1 failed' "${research[@]}"
    fresh
    pad "$scratch/reply" $((17 * mib))
    check refused "an agent's file, past 16 MiB" 1 '16 MiB' dr-run sequential auto \
        --agent-command "cat '$scratch/reply' >\"\$DR_OUTPUT\""
}
