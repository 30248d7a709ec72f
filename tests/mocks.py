"""A web server on loopback that serves movies well or badly, and receives webhooks."""

import mimetypes
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    """The path is /MANNER/NAME."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        _, manner, name = unquote(urlsplit(self.path).path).split("/", 2)
        self.server.requests.append(self.path)
        if manner == "redirect":
            return self.answer(302, location=name)
        if manner == "expired" or name not in self.server.files:
            return self.answer(403 if manner == "expired" else 404)
        if manner == "flaky" and len(self.server.requests) < 3:
            return self.answer(503)
        data, asked = self.server.files[name], re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("range", ""))
        if manner == "whole" or not asked:
            return self.answer(200, data, content_type=mimetypes.guess_type(name)[0] or "application/octet-stream")
        part = data[int(asked[1]) : int(asked[2]) + 1]
        self.server.bytes_sent += len(part)
        version = len(self.server.requests) if manner == "changing" else 1
        headers = {"content_range": f"bytes {asked[1]}-{asked[2]}/{len(data)}", "etag": f'"{version}"'}
        if manner == "stall" and len(part) > 1:
            time.sleep(3)
        self.close_connection = manner == "short"
        return self.answer(206, part, sent=len(part) // 2 + 1 if manner == "short" else None, **headers)

    def do_POST(self):
        self.server.posts.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
        self.answer(500 if len(self.server.posts) == 1 else 204)

    def answer(self, status, body=b"", sent=None, **headers):
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"content_length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body[:sent])

    def log_message(self, *arguments):
        pass


@contextmanager
def web_server(*files, host="127.0.0.1", folder=None):
    with ThreadingHTTPServer((host, 0), Handler) as server:
        server.files = {path.name: path.read_bytes() for path in files}
        below = folder.rglob("*.*") if folder else ()
        server.files |= {str(path.relative_to(folder)): path.read_bytes() for path in below if path.is_file()}
        server.requests, server.posts, server.bytes_sent = [], [], 0
        server.url = f"http://{host}:{server.server_port}"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
