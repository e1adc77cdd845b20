# shellcheck shell=bash disable=SC2154,SC2164
# Limits of documents and pages. `run` sources this file, and sets what it uses.
groups+=(documents pages)

documents() {
    local size=${DR_DOCUMENT_MIB:-16}
    fresh
    reply A file:sources/a.md
    echo 'It opened in 1932.' >sources/a.md
    pad sources/a.md $((size * mib))
    check works "a local document, $size MiB" 0 'quotes found: 1 of 1' "${research[@]}"
    fresh
    echo 'It opened in 1932.' >sources/a.md
    pad sources/a.md $((64 * mib + 1))
    check refused 'a local document, over 64 MiB' 0 'limit of 64 MiB' "${research[@]}"
}

pages() {
    local port page
    mkdir "$scratch/site"
    cd "$scratch/site"
    echo '<html><body><p>It opened in 1932.</p>' >at.html
    pad at.html $((10 * mib)) '<p>Line %07d of some <b>plain</b> notes, which say little of any use.</p>'
    cp at.html over.html
    echo >>over.html
    python3 -u -m http.server --bind 127.0.0.1 0 >"$scratch/server" 2>&1 &
    server=$!
    until port=$(grep -Eom 1 '127.0.0.1:[0-9]+' "$scratch/server"); do kill -0 "$server" && sleep 0.1; done
    for page in 'works|at|10 MiB|quotes found: 1 of 1' 'refused|over|a byte more|quotes found: 0 of 1'; do
        IFS='|' read -r kind name label pattern <<<"$page"
        fresh
        reply A "http://$port/$name.html"
        check "$kind" "a fetched page, $label" 0 "$pattern" "${research[@]}" --allow-host 127.0.0.1
    done
}
