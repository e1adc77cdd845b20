# shellcheck shell=bash disable=SC2154
# Limits of what an agent sends back. `run` sources this file, and sets what it uses.
groups+=(output responses)

output() {
    fresh
    reply A file:sources/a.md
    pad "$scratch/reply" $((16 * mib))
    check works "an agent's output, 16 MiB" 0 '1 done' "${research[@]}"
    fresh
    echo >>"$scratch/reply"
    check refused "an agent's output, a byte more" 1 'limit of 16 MiB' "${research[@]}"
    fresh
    check refused "an agent's output, endless" 1 'limit of 16 MiB' dr-run sequential auto --agent-command yes
    fresh
    check refused "an agent's file, past 16 MiB" 1 '16 MiB' dr-run sequential auto \
        --agent-command "cat '$scratch/reply' >\"\$DR_OUTPUT\""
}

# A Chat Completions server. The model's name is the size of the response in bytes, or `endless`.
serve_responses() {
    exec python3 -u - "$scratch/reply" <<'END'
import json, sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        size = json.loads(self.rfile.read(int(self.headers["content-length"])))["model"]
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        while size == "endless":
            self.wfile.write(b" " * (1 << 20))
        wrap = lambda text: json.dumps({"choices": [{"message": {"content": text}}]}).encode()
        reply = open(sys.argv[1]).read()
        self.wfile.write(wrap(reply + "x" * (int(size) - len(wrap(reply)))))

server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}")
server.serve_forever()
END
}

responses() {
    local url ask
    : >"$scratch/server"
    serve_responses >"$scratch/server" 2>/dev/null &
    server=$!
    until url=$(grep -m 1 http "$scratch/server"); do kill -0 "$server" || return 1; sleep 0.1; done
    ask=(dr-run sequential auto --no-adversary --base-url "$url" --model)
    fresh
    reply A file:sources/a.md
    check works 'an API response, 16 MiB' 0 '1 done' "${ask[@]}" $((16 * mib))
    fresh
    check refused 'an API response, a byte more' 1 'limit of 16 MiB' "${ask[@]}" $((16 * mib + 1))
    fresh
    check refused 'an API response, endless' 1 'limit of 16 MiB' "${ask[@]}" endless
    kill "$server"
    server=
}
