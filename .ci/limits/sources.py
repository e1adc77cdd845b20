"""What sources.sh needs and a shell cannot do: `serve FOLDER`, and `pdf|docx KIND AMOUNT`."""

import io
import json
import sys
import zipfile
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Server(SimpleHTTPRequestHandler):
    """A web site, and a scripted model in the Chat Completions format."""

    def end_headers(self) -> None:
        if self.path.endswith(".packed.html"):
            self.send_header("Content-Encoding", "gzip")
        super().end_headers()

    def do_POST(self) -> None:
        """Makes each tool call in `calls`, and sends `reply` only if all of them gave the fact."""
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [m["content"] for m in request["messages"] if m["role"] == "tool"]
        calls = Path(self.directory, "calls").read_text().splitlines()
        if not all("opened in 1932" in result for result in results):
            message = {"content": results[-1]}
        elif len(results) < len(calls):
            name, arguments = calls[len(results)].split(" ", 1)
            function = {"name": name, "arguments": arguments}
            message = {"tool_calls": [{"id": f"c{len(results)}", "type": "function", "function": function}]}
        else:
            message = {"content": Path(self.directory, "../reply").read_text()}
        reason = "stop" if "content" in message else "tool_calls"
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


def stream(content: bytes, entries: bytes = b"") -> bytes:
    return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (entries, len(content), content)


def packed(content: bytes, size: int, entries: bytes = b"") -> bytes:
    packer, spaces, room = zlib.compressobj(1), b" " * (1 << 20), size - len(content)
    parts = [content, *[spaces] * (room >> 20), spaces[: room % len(spaces)]]
    return stream(b"".join(map(packer.compress, parts)) + packer.flush(), entries + b"/Filter /FlateDecode")


def show(lines: list[bytes]) -> bytes:
    return b"BT /F 12 Tf 14 TL 72 700 Td %s ET" % b" ".join(b"(%s) Tj T*" % line for line in lines)


def document(contents: list[bytes], pages: int, extra: list[bytes]) -> bytes:
    """The pages draw the streams in `contents`, the last of them over and over."""
    first_page = 4 + len(contents)
    kids = b" ".join(b"%d 0 R" % (first_page + n) for n in range(pages))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 612 792] " % (kids, pages)
        + b"/Resources << /Font << /F 3 0 R >> >> >>",
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        *contents,
        *(b"<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>" % min(4 + n, first_page - 1) for n in range(pages)),
        *extra,
    ]
    file, table = bytearray(b"%PDF-1.5\n"), bytearray()
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%012d\n%%%%EOF\n" % (size, len(file))
    return bytes(file + b"xref\n0 %d\n0000000000 65535 f \n" % size + table + trailer)


def pdf(kind: str, amount: int) -> bytes:
    fact = show([b"It opened in 1932."])
    if kind == "pages":
        return document([stream(fact), stream(show([b"Plain notes, which say little."] * 10))], amount, [])
    if kind == "unpacked":
        return document([packed(fact, amount)], 1, [])
    if kind == "objects":
        return document([stream(fact)], 1, [packed(b"99 0 null", amount, b"/Type /ObjStm /N 1 /First 5 ")])
    picture = partial(stream, entries=b"/Subtype /Image")
    overhead = len(document([stream(fact)], 1, [picture(bytes(amount))])) - amount
    return document([stream(fact)], 1, [picture(bytes(amount - overhead))])


def docx(kind: str, amount: int) -> bytes:
    start, fact = b"<w:document><w:p><w:r><w:t>", b" It opened in 1932."
    end = b"</w:t></w:r></w:p></w:document>"
    if kind == "text":
        words = (b"word " * (amount // 5))[: amount - len(fact) - 1] + b"s"
        part = start + words + fact + end
    else:
        part = (start + fact + end).ljust(amount)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", part)
    return file.getvalue()


if sys.argv[1] == "docx":
    sys.stdout.buffer.write(docx(sys.argv[2], int(sys.argv[3])))
elif sys.argv[1] == "pdf":
    sys.stdout.buffer.write(pdf(sys.argv[2], int(sys.argv[3])))
else:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Server, directory=sys.argv[2]))
    print(f"127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
