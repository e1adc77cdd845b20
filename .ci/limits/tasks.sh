# shellcheck shell=bash disable=SC2154
# Limits of run-tasks. `run` sources this file, and sets what it uses.
groups+=(task_lists task_yaml knowledge task_change)

task_lists() {
    local form label file head item tail count
    fresh
    for form in \
        'lines|tasks.txt||Fix fault %d|' \
        'a bare list|tasks.yaml||- {id: t%d, name: Fix it, scope: [src/%d], tests: make}|' \
        'every key|tasks.yaml|tasks:|- id: t%d\n  name: Fix it\n  description: Do\n  scope: [src/%d]\n  tests: make\n  priority: low\n  depends_on: []|' \
        'JSON|tasks.json|{"tasks": [|{"id": "t%d", "name": "Fix it", "scope": ["src/%d"], "tests": "make"},|]}'; do
        IFS='|' read -r label file head item tail <<<"$form"
        for count in 100000 100001; do
            { echo "$head" && lines "$count" "${item//\"/\\\"}" && echo "$tail"; } >"$count-$file"
        done
        check works "100,000 tasks, $label" 0 Fix run-tasks "100000-$file" --dry-run
        seconds=5 check refused "100,001 tasks, $label" 2 '100,000' run-tasks "100001-$file" --dry-run
    done
    lines $((8 * mib)) x >tasks.txt
    check refused 'tasks.txt, 16 MiB of short lines' 2 '1,000,000 lines' run-tasks tasks.txt --dry-run
}

# values COUNT: one task, in a file of that many keys and values.
values() {
    echo '- name: Fix it'
    echo '  other:'
    lines $((($1 - 6) / 5)) '    k%d: [a, b, c]' | sed '$d'
    echo "    last: [$(lines $((($1 - 6) % 5 + 3)) a | paste -s -d ,)]"
}

task_yaml() {
    local plan=(run-tasks tasks.yaml --dry-run) level
    fresh
    printf -- '- name: Fix it\n  description: |\n' >tasks.yaml
    pad tasks.yaml $((16 * mib)) '    Line %07d of some plain notes, which say little of any use.'
    check works 'tasks.yaml, 16 MiB' 0 Fix "${plan[@]}"
    echo >>tasks.yaml
    check refused 'tasks.yaml, a byte more' 2 '16 MiB' "${plan[@]}"

    echo "- {name: Fix it, other: $(nested 126)}" >tasks.yaml
    check works 'tasks.yaml, 128 levels' 0 Fix "${plan[@]}"
    echo "- {name: Fix it, other: $(nested 127)}" >tasks.yaml
    check refused 'tasks.yaml, 129 levels' 2 '128 levels' "${plan[@]}"
    echo "- {name: Fix it, other: $(nested $((4 * mib)))}" >tasks.yaml
    check refused 'tasks.yaml, 4 million levels' 2 '128 levels' "${plan[@]}"

    values 2000000 >tasks.yaml
    check works 'tasks.yaml, 2,000,000 keys and values' 0 Fix "${plan[@]}"
    values 2000001 >tasks.yaml
    seconds=5 check refused 'tasks.yaml, one more' 2 '2000000 keys' "${plan[@]}"

    # The parser counts a list's end too, so each alias here repeats 1,000.
    { echo "- {name: Fix it, scope: &s [$(lines 998 src/%d | paste -s -d ,)]}" && lines 1000 '- {name: Fix %d, scope: *s}'; } >tasks.yaml
    check works 'tasks.yaml, aliases for 1,000,000 values' 0 Fix "${plan[@]}"
    echo '- {name: Fix more, scope: *s}' >>tasks.yaml
    check refused 'tasks.yaml, one more alias' 2 'aliases' "${plan[@]}"
    printf -- '- name: Fix it\n  k0: &k0 [x]\n' >tasks.yaml
    for level in {1..60}; do echo "  k$level: &k$level [*k$((level - 1)), *k$((level - 1))]"; done >>tasks.yaml
    check refused 'tasks.yaml, aliases that double 60 times' 2 'aliases' "${plan[@]}"
    { echo "- {name: Fix it, description: &d $(lines 100000 word | paste -s -d ' ')}" && lines 1000 '- {name: Fix %d, description: *d}'; } >tasks.yaml
    check refused 'tasks.yaml, aliases for 500 MB of text' 2 'aliases' "${plan[@]}"
}

# json_list COUNT FORMAT
json_list() { echo '[' && lines "$1" "${2//\"/\\\"}," | sed '$s/,$//' && echo ']'; }

knowledge() {
    local graph=(run-tasks --knowledge . knowledge) file
    local lesson='{"id": "pat-%06d", "content": "Round amount %06d once, when it is shown to a person", "keywords": ["money"]}'
    fresh
    mkdir graph
    json_list 143000 "$lesson" >graph/nodes.json
    json_list 250000 '{"source": "pat-%06d", "target": "pat-000001", "weight": 0.5}' >graph/edges.json
    check works 'graph, near 16 MiB a file: add' 0 dec-001 "${graph[@]}" add decision 'Amounts are in cents'
    check works 'graph, near 16 MiB a file: search' 0 pat-000007 "${graph[@]}" search 'amount 000007'
    check refused 'graph, a link past 250,000' 2 '250,000 entries' "${graph[@]}" link dec-001 pat-000001 causal
    for file in graph/{nodes,edges}.json; do pad "$file" $((16 * mib)) ' '; done
    check works 'graph, 16 MiB a file: health' 0 '143001 nodes, 250000 edges' "${graph[@]}" health
    echo >>graph/nodes.json
    check refused 'graph, a byte more' 2 '16 MiB' "${graph[@]}" health

    rm graph/edges.json
    json_list 250000 '{"id": "mem-%d", "content": "w%d"}' >graph/nodes.json
    check works 'graph, 250,000 nodes' 0 mem-7 "${graph[@]}" search w7
    json_list 250001 '{"id": "mem-%d", "content": "w%d"}' >graph/nodes.json
    check refused 'graph, 250,001 nodes' 2 '250,000 entries' "${graph[@]}" health
    echo "[{\"id\": \"a\", \"content\": \"b\", \"metadata\": {\"vector\": $(json_list $((5 * mib)) 0)}}]" >graph/nodes.json
    check works "graph, 5 million values of another tool's" 0 dec-001 "${graph[@]}" add decision 'Use cents'
    check works 'graph, a link to their node' 0 Linked "${graph[@]}" link a dec-001 causal
    echo "[{\"id\": \"a\", \"content\": \"b\", \"other\": $(nested 126)}]" >graph/nodes.json
    check works 'graph, 128 levels' 0 '1 node' "${graph[@]}" health
    echo "[{\"id\": \"a\", \"content\": \"b\", \"other\": $(nested 127)}]" >graph/nodes.json
    check refused 'graph, 129 levels' 2 '128 levels' "${graph[@]}" health
}

# repository: a fresh project, committed.
repository() {
    fresh
    git init -q -b main
    git config user.name test
    git config user.email test@localhost
    git add -A
    git -c commit.gpgSign=false commit -q --no-verify -m start
}

# bulk FOLDER: 300 MiB of Python, in one file of 44 MiB and 256 of 1 MiB.
bulk() {
    local number line='note_%07d = "Some plain notes, which say little of any use to anyone."'
    mkdir -p "$1"
    : >"$1/large.py" && pad "$1/large.py" $((44 * mib)) "$line"
    : >"$1/0.py" && pad "$1/0.py" "$mib" "$line"
    for number in {1..255}; do cp "$1/0.py" "$1/$number.py"; done
}

task_change() {
    # shellcheck disable=SC2016
    local agent='case $DR_ROLE in
        contract) printf "1. a\n2. b\n3. c\n" ;;
        generator) [ -e bulk ] || mv ../bulk . ;;
        *) [ "$(wc -c)" -lt 300000 ] && echo WORK_EVAL_SCORE=80 ;;
    esac'
    repository
    bulk ../bulk
    check works 'run-tasks, a change of 300 MiB' 1 'too large to be reviewed' run-tasks --task 'Add it' --agent-command "$agent"
}
