# shellcheck shell=bash disable=SC2154
# Limits of a research project. `run` sources this file, and sets what it uses.
groups+=(markdown counts nesting data)

markdown() {
    local file
    for file in todo.md .research/{ROADMAP,ARCHITECTURE,parallel-plan}.md CLAUDE.md; do
        fresh
        echo >>"$file"
        pad "$file" $((16 * mib))
        check works "${file##*/}, 16 MiB" 0 P1.01 dr-run --dry-run
        echo >>"$file"
        check refused "${file##*/}, a byte more" 2 '16 MiB' dr-run --dry-run
    done
}

counts() {
    fresh
    lines 100000 '- [ ] P1.%06d | Search for bridges in town %d' >todo.md
    check works '100,000 tasks' 0 P1.000001 dr-run --dry-run
    echo '- [ ] P1.100001 | One more' >>todo.md
    check refused '100,001 tasks' 2 '100,000 tasks' dr-run --dry-run

    lines 1000 '- [ ] P1.%04d | Search for bridges in town %d' >todo.md
    lines 1000 '- [ ] P1.1%04d | depends_on: P1.0001..P1.1000 | Search town %d again' >>todo.md
    check works '1,000,000 dependencies' 0 P1.0001 dr-run --dry-run
    echo '- [ ] P1.20000 | depends_on: P1.0001 | One more' >>todo.md
    check refused '1,000,001 dependencies' 2 '1,000,000 dependencies' dr-run --dry-run

    lines 1000 '- [ ] P%d.01 | Search for bridges. Output: data/%d.json' >todo.md
    lines 1000 '## Phase %d: Town %d\nStatus: NOT_STARTED' >.research/ROADMAP.md
    check works '1,000 phases' 0 P1000.01 dr-run --dry-run --all-phases
    echo '## Phase 1001: One more' >>.research/ROADMAP.md
    check refused '1,001 phases' 2 '1,000 phases' dr-run --dry-run
}

nesting() {
    fresh
    echo "[{\"name\": \"A\", \"deep\": $(nested 125)}]" >data/a.json
    check works 'data, 127 levels' 0 '1 of 1' dr-run status
    echo "[{\"name\": \"A\", \"deep\": $(nested 126)}]" >data/a.json
    check refused 'data, 128 levels' 3 'recursion limit' "${research[@]}"
    nested 1000000 >data/a.json
    check refused 'data, 1,000,000 levels' 3 'recursion limit' "${research[@]}"
    fresh
    reply A file:sources/a.md "\"deep\": $(nested 118), "
    check works "an agent's entries, 120 levels" 0 '1 done' "${research[@]}"
    fresh
    reply A file:sources/a.md "\"deep\": $(nested 119), "
    check refused "an agent's entries, 121 levels" 1 'deep|nest' "${research[@]}"
}

# entries BYTES
entries() {
    echo "[$(entry First file:sources/a.md)" >data/a.json
    pad data/a.json $(($1 - 1)) ",$(entry 'Bridge %07d' file:sources/a.md)"
    printf ']' >>data/a.json
}

# At their limits a data file and a document need more than the cap, so these are the sizes that
# the manual says will fit. Set DR_CAP_KIB, DR_DATA_MIB and DR_DOCUMENT_MIB to try others.
data() {
    local size=${DR_DATA_MIB:-24}
    fresh
    reply A file:sources/a.md
    entries $((size * mib - 4096))
    check works "a data file, $size MiB, status" 0 'pending' dr-run status
    check works "a data file, $size MiB, a task adds to it" 0 '1 done' "${research[@]}"
    fresh
    truncate -s $((256 * mib + 1)) data/a.json
    check refused 'a data file, over 256 MiB' 3 '256 MiB' "${research[@]}"
}
