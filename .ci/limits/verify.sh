# shellcheck shell=bash disable=SC2154
# Limits of dr-verify. `run` sources this file, and sets what it uses.
groups+=(verify)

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
