"""A local timestamp authority behind HTTP, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace


@contextmanager
def serving(authority):
    """Gives `url`, `root`, the `queries` received, and `answer`, which a test may replace."""
    served = SimpleNamespace(authority=authority, root=authority.root, queries=[])
    served.answer = lambda query: (200, authority.reply(query))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            served.queries.append(self.rfile.read(int(self.headers["Content-Length"])))
            if answer := served.answer(served.queries[-1]):
                self.send_response(answer[0])
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(answer[1])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        served.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield served
        finally:
            server.shutdown()
