# shellcheck shell=bash disable=SC2154
# Limits of dr-verify. `run` sources this file, and sets what it uses.
groups+=(verify verify_settings archive verify_change)

verify() {
    local floor=(dr-verify --floor-only --prd prd.md --plan plan.md --stage plan) file
    for file in prd.md plan.md; do
        fresh
        printf -- '- AC-1: It opens.\n  Verify: run cargo test\n\n# Notes\n' >prd.md
        printf -- '- [ ] Open it. Verifies: AC-1\n\n# Notes\n' >plan.md
        pad "$file" $((16 * mib))
        check works "dr-verify $file, 16 MiB" 0 'Verdict: PASS' "${floor[@]}"
        echo >>"$file"
        check refused "dr-verify $file, a byte more" 2 '16 MiB' "${floor[@]}"
    done
    { echo '- [ ] Open it. Verifies: AC-1' && lines 999999 '- a'; } >plan.md
    check works 'dr-verify plan.md, 1,000,000 lines' 0 'Verdict: PASS' "${floor[@]}"
    echo >>plan.md
    check refused 'dr-verify plan.md, a line more' 2 '1,000,000 lines' "${floor[@]}"
}

# settings COUNT: a YAML mapping of that many keys and values, in the form that takes most memory.
settings() {
    echo 'other:'
    lines $((($1 - 3) / 3)) '- a: b'
    lines $((($1 - 3) % 3)) '- a'
}

verify_settings() {
    local floor=(dr-verify --floor-only --no-audit --prd prd.md --stage prd) file
    local comment='# Line %07d of some plain notes, which say little of any use.'
    fresh
    mkdir .dr-verify
    printf -- '- AC-1: It opens.\n  Verify: run cargo test\n' >prd.md
    for file in .dr-verify/{config,waivers}.yaml; do
        echo 'version: 1' >"$file"
        pad "$file" $((16 * mib)) "$comment"
        check works "${file#*/}, 16 MiB" 0 'Verdict: PASS' "${floor[@]}"
        echo >>"$file"
        check refused "${file#*/}, a byte more" 2 '16 MiB' "${floor[@]}"
        rm "$file"
    done

    file=.dr-verify/config.yaml
    settings 200000 >"$file"
    check works 'config.yaml, 200,000 keys and values' 0 'Verdict: PASS' "${floor[@]}"
    settings 200001 >"$file"
    check refused 'config.yaml, one more' 2 '200,?000 keys' "${floor[@]}"
    echo "other: $(nested 127)" >"$file"
    check works 'config.yaml, 128 levels' 0 'Verdict: PASS' "${floor[@]}"
    echo "other: $(nested 128)" >"$file"
    check refused 'config.yaml, 129 levels' 2 '128 levels' "${floor[@]}"
    { echo "a: &a [$(lines 1000 '{a: b}' | paste -s -d ,)]" && lines 1000 'k%d: *a'; } >"$file"
    check refused 'config.yaml, aliases for 3,000,000 values' 2 'aliases' "${floor[@]}"
    rm "$file"

    file=.dr-verify/waivers.yaml
    { echo 'waivers:' && lines 39998 '- {fingerprint: %016x, reason: Known}'; } >"$file"
    check works 'waivers.yaml, adding the 39,999th' 0 'is waived' dr-verify waive ffffffffffffffff --reason Known
    check works 'waivers.yaml, 39,999 waivers' 0 'Verdict: PASS' "${floor[@]}"
    check refused 'waivers.yaml, adding one more' 2 'full' dr-verify waive fffffffffffffffe --reason Known
    echo '- {fingerprint: fffffffffffffffe, reason: Known}' >>"$file"
    check refused 'waivers.yaml, 40,000 waivers' 2 '200,?000 keys' "${floor[@]}"

    repository
    mkdir .dr-verify
    : >"$file" && pad "$file" $((16 * mib + 1)) "$comment"
    git add -A && git -c commit.gpgSign=false commit -q --no-verify -m waivers
    check refused 'waivers.yaml at the base, over 16 MiB' 2 '16 MiB' dr-verify --floor-only --base main
}

archive() {
    local file=documentation/archive/archive-T-1.md rate=(dr-verify rate --since 2000-01-01)
    local record=(dr-verify outcome T-1 --caught 1 --missed 0 --false-positive 0 --window w)
    fresh
    mkdir -p "${file%/*}"
    echo '# T-1' >"$file"
    pad "$file" $((16 * mib - 200))
    check works 'archive file, near 16 MiB: outcome' 0 Recorded "${record[@]}"
    pad "$file" $((16 * mib))
    check works 'archive file, 16 MiB: rate' 0 '"caught_by_verify": ?1' "${rate[@]}"
    echo >>"$file"
    check refused 'archive file, a byte more: outcome' 2 '16 MiB' "${record[@]}"
    check refused 'archive file, a byte more: rate' 0 'left out.*16 MiB' "${rate[@]}"
    { echo --- && settings 199988 && echo ---; } >"$file"
    check works 'front matter, 200,000 keys and values' 0 Recorded "${record[@]}"
    { echo --- && settings 200001 && echo ---; } >"$file"
    check refused 'front matter, one more' 2 '200,?000 keys' "${record[@]}"
}

verify_change() {
    # shellcheck disable=SC2016
    local review=(dr-verify --agent-command '[ "$(wc -c)" -lt 300000 ] && echo "{\"total_new_findings\": 0}"')
    repository
    bulk src
    check works 'dr-verify, 300 MiB of new files' 3 'raise --max-parts' "${review[@]}"
    git add -A
    check works 'dr-verify, a diff of 300 MiB' 3 'raise --max-parts' "${review[@]}"
}
