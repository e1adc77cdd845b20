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
    echo "[{\"name\": \"A\", \"deep\": $(nested 126)}]" >data/a.json
    check works 'data, 128 levels' 0 '1 of 1' dr-run status
    echo "[{\"name\": \"A\", \"deep\": $(nested 127)}]" >data/a.json
    check refused 'data, 129 levels' 3 '128 levels' "${research[@]}"
    nested 1000000 >data/a.json
    check refused 'data, 1,000,000 levels' 3 '128 levels' "${research[@]}"
    fresh
    reply A file:sources/a.md "\"deep\": $(nested 126), "
    check works "an agent's entries, 128 levels" 0 '1 done' "${research[@]}"
    fresh
    reply A file:sources/a.md "\"deep\": $(nested 127), "
    check refused "an agent's entries, 129 levels" 1 '128 levels' "${research[@]}"
}

# array FILE BYTES ITEM: the item may use its number twice.
array() {
    { printf '[' && lines 1 "${3//%07d/first}"; } >"$1"
    pad "$1" $(($2 - 1)) ",$3"
    printf ']' >>"$1"
}

# A data file and its sidecar, both just under the limit, with a tenth of the claims pending.
data() {
    local size=$((256 * mib - 65536)) verdict words
    fresh
    echo 'It opened in 1932.' >sources/a.md
    array data/a.json "$size" "$(entry 'Bridge %07d' file:sources/a.md '"website": "https://b%07d.example", ')"
    words=$(printf '%*s' 235 '' | tr ' ' w)
    verdict='{"entity": "Bridge %07d", "field_name": "opened", "claim_text": "It opened in 1932", '
    array data/a.adversary.json "$size" "$verdict\"verdict\": \"confirmed\", \"counter_evidence\": \"$words\"}"
    check works 'data and sidecar, 256 MiB each, status' 0 'survival rate 100%' dr-run status
    check works '  review' 0 'Critical: 0' dr-run review
    # A report holds all that it says, so it needs more than the cap.
    cap_kib=unlimited check works '  report, with no cap' 0 'Wrote output' dr-run report --no-summary

    reply A file:sources/a.md
    cat >"$scratch/agent" <<AGENT
[ "\$DR_ROLE" = researcher ] || exit 1
cat '$scratch/reply'
AGENT
    echo '- [ ] P1.02 | kind: revise | Tidy up. Output: data/a.json' >>todo.md
    # So does the first run on these verdicts, which name no version of their source: it pins each.
    cap_kib=unlimited check works '  a task adds, one revises, with no cap' 0 '2 done' \
        dr-run sequential auto --agent-command "sh '$scratch/agent'"
    fresh
    array data/a.json $((32 * mib)) "$(entry 'Bridge %07d' file:sources/a.md)"
    check works 'a report on 32 MiB of data' 0 'Wrote output' dr-run report --no-summary
    fresh
    truncate -s $((256 * mib + 1)) data/a.json
    check refused 'a data file, over 256 MiB' 3 '256 MiB' "${research[@]}"
}
