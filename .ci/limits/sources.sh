# shellcheck shell=bash disable=SC2154
# Limits of documents and pages. `run` sources this file, and sets what it uses.
# Those that cost neither time nor memory, such as redirects, are tests of dr-sources.
groups+=(documents pdfs offices pages tools)

found='quotes found: 1 of 1'
paragraph='<p>Line %07d of some <b>plain</b> notes, which say <a href="/%07d">little</a> of any use.</p>'

# citing NAME: a new project, whose agent cites this document.
citing() { fresh && reply A "file:sources/$1"; }

# document FILE BYTES [LINE]: the fact stands last, so that all of the file must be read.
document() {
    local fact=' It opened in 1932.'
    : >"$1"
    pad "$1" $(($2 - ${#fact})) "${3:-}"
    printf %s "$fact" >>"$1"
}

# Serves $scratch/site at $site, until `stop_site`.
start_site() {
    rm -rf "$scratch/site" && mkdir "$scratch/site" && : >"$scratch/server"
    python3 "$here/sources.py" serve "$scratch/site" >"$scratch/server" 2>/dev/null &
    server=$!
    until site=http://$(grep -Eom 1 '127.0.0.1:[0-9]+' "$scratch/server"); do kill -0 "$server" && sleep 0.1; done
}
stop_site() { kill "$server" && server=; }

documents() {
    citing a.md && document sources/a.md $((64 * mib))
    check works 'a local document, 64 MiB' 0 "$found" "${research[@]}"
    citing a.md && document sources/a.md $((64 * mib + 1))
    check refused 'a local document, a byte more' 0 'limit of 64 MiB' "${research[@]}"
    citing a.md && document sources/a.md $((64 * mib)) 'a,b;c.d,e;f.g,h;i.j,k;l.m,n;o.p,q;r.s,t;u.v,w;x.y,z;'
    sed -i 's/"opened in 1932"/"opened in 1933"/' "$scratch/reply"
    check works 'a false quote, in 64 MiB of letters' 0 'quotes found: 0 of 1' "${research[@]}"
    citing a.md && document sources/a.md $((64 * mib))
    sed -i 's/"opened in 1932"/"use to anyone ... opened in 1932"/' "$scratch/reply"
    check works 'an ellipsis, with a million places' 0 "$found" "${research[@]}"
    citing a.html && document sources/a.html $((64 * mib)) "$paragraph"
    check works 'local HTML, 64 MiB' 0 "$found" "${research[@]}"
    citing a.html && document sources/a.html $((64 * mib)) '<div><table><tr><td><b><ul><li><span>'
    check works 'local HTML, 13 million levels deep' 0 "$found" "${research[@]}"
}

pdfs() {
    local row kind shape amount label pattern
    for row in "works|bytes|$((64 * mib))|64 MiB|$found" \
        "refused|bytes|$((64 * mib + 1))|a byte more|limit of 64 MiB" \
        "works|pages|10000|10,000 pages|$found" \
        "works|unpacked|$((16 * mib))|a page that unpacks to 16 MiB|$found" \
        "refused|unpacked|$((16 * mib + 1))|a page of a byte more|unpack to over 16 MiB" \
        "refused|unpacked|$((1024 * mib))|a page that unpacks to 1 GiB|unpack to over 16 MiB" \
        "refused|objects|$((1024 * mib))|objects that unpack to 1 GiB|$found"; do
        IFS='|' read -r kind shape amount label pattern <<<"$row"
        citing a.pdf
        python3 "$here/sources.py" pdf "$shape" "$amount" >sources/a.pdf
        check "$kind" "a PDF, $label" 0 "$pattern" "${research[@]}"
    done
}

offices() {
    local row kind shape amount label pattern
    for row in "works|unpacked|$((256 * mib))|256 MiB of XML|$found" \
        "refused|unpacked|$((256 * mib + 1))|a byte more|unpacks to over 256 MiB" \
        "works|text|$((16 * mib))|16 MiB of text|$found" \
        "refused|text|$((16 * mib + 1))|a byte more of text|over 16 MiB of text"; do
        IFS='|' read -r kind shape amount label pattern <<<"$row"
        citing a.docx
        python3 "$here/sources.py" docx "$shape" "$amount" >sources/a.docx
        check "$kind" "a Word file, $label" 0 "$pattern" "${research[@]}"
    done
}

pages() {
    local row kind name label pattern cut='over 10 MiB, and was cut off'
    start_site
    cd "$scratch/site" || return
    document at.html $((10 * mib)) "$paragraph"
    document over.html $((10 * mib + 1)) "$paragraph"
    document deep.html $((10 * mib)) '<div><div><div><div>'
    gzip -1 <at.html >at.packed.html
    gzip -1 <over.html >over.packed.html
    { cat at.html && head -c $((1024 * mib)) /dev/zero; } | gzip -1 >huge.packed.html
    for row in "works|at|10 MiB|$found" "refused|over|a byte more|$cut" \
        "works|deep|2 million levels deep|$found" "works|at.packed|10 MiB unpacked|$found" \
        "refused|over.packed|a byte more unpacked|$cut" "refused|huge.packed|1 GiB unpacked|$cut"; do
        IFS='|' read -r kind name label pattern <<<"$row"
        fresh
        reply A "$site/$name.html"
        check "$kind" "a fetched page, $label" 0 "$pattern" "${research[@]}" --allow-host 127.0.0.1
    done
    stop_site
}

# A scripted model makes the tool calls in site/calls, and answers only if each gave the fact.
tools() {
    local name n calls=$scratch/site/calls agent
    start_site
    agent=(dr-run sequential auto --no-adversary --base-url "$site" --model scripted --allow-host 127.0.0.1)
    for name in a.md a.html; do
        citing "$name"
        document "sources/$name" $((64 * mib)) "$([[ $name == a.md ]] || echo "$paragraph")"
        printf '%s\n' 'search {"query": "opened"}' "fetch {\"url\": \"file:sources/$name\", \"find\": \"opened\"}" >"$calls"
        check works "search and fetch, 64 MiB of ${name#a.}" 0 "$found" "${agent[@]}"
    done

    citing a.md && document sources/a.md $((64 * mib))
    sed -i 's/a.html/a.md/' "$calls"
    lines 5 '- [ ] P1.%02d | Search for bridges. Output: data/a%d.json' >todo.md
    check works 'the same, five agents at once' 0 'quotes found: 5 of 5' "${agent[@]/sequential/parallel}" --accept-plan

    citing 1.md && document sources/1.md $((64 * mib))
    for n in {2..10}; do ln sources/1.md "sources/$n.md"; done
    echo 'search {"query": "opened"}' >"$calls"
    check works 'search, ten documents of 64 MiB' 0 "$found" "${agent[@]}"

    fresh && reply A "$site/a.txt?1"
    echo 'It opened in 1932.' >"$scratch/site/a.txt"
    pad "$scratch/site/a.txt" $((10 * mib))
    for n in {1..60}; do echo "fetch {\"url\": \"$site/a.txt?$n\"}"; done >"$calls"
    check works 'fetch, 60 pages of 10 MiB' 0 "$found" "${agent[@]}"
    stop_site
}
