# shellcheck shell=bash disable=SC2154
# Limits of run-tasks. `run` sources this file, and sets what it uses.
groups+=(task_lists)

task_lists() {
    local form file allowed
    fresh
    for form in 'tasks.txt|Fix fault %d' 'tasks.yaml|- {id: t%d, name: Fix it, scope: [src/%d], tests: make}'; do
        file=${form%%|*}
        lines 100000 "${form#*|}" >"$file"
        check works "$file, 100,000 tasks" 0 Fix run-tasks "$file" --dry-run
        lines 100001 "${form#*|}" >"$file"
        # YAML is parsed in full before its tasks are counted, which takes over a second.
        [[ $file == *.yaml ]] && allowed=3 || allowed=1
        seconds=$allowed check refused "$file, 100,001 tasks" 2 '100,?000' run-tasks "$file" --dry-run
    done
    lines $((8 * mib)) x >tasks.txt
    check refused 'tasks.txt, 16 MiB of short lines' 2 '1,000,000 lines' run-tasks tasks.txt --dry-run
    printf -- '- name: Fix it\n  description: |\n' >tasks.yaml
    pad tasks.yaml $((16 * mib)) '    Line %07d of some plain notes, which say little of any use.'
    check works 'tasks.yaml, 16 MiB' 0 Fix run-tasks tasks.yaml --dry-run
    echo >>tasks.yaml
    check refused 'tasks.yaml, a byte more' 2 '16 MiB' run-tasks tasks.yaml --dry-run
    echo "- {name: Fix it, other: $(nested 62)}" >tasks.yaml
    check works 'tasks.yaml, 64 levels' 0 Fix run-tasks tasks.yaml --dry-run
    echo "- {name: Fix it, other: $(nested 63)}" >tasks.yaml
    check refused 'tasks.yaml, 65 levels' 2 '[Dd]epth|levels' run-tasks tasks.yaml --dry-run
}
