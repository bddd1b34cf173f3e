"""Stand-ins on the loopback address for Jetstream, a Mastodon server, a file host and a webhook."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


def parsed(path, headers):
    """The path, the query and any authorisation."""
    url = urlsplit(path)
    return url.path, dict(parse_qsl(url.query)), headers.get("Authorization")


@contextmanager
def socket_server(*connections):
    """Yields its address and its requests. The last connection stays open, and the others close.

    Each is a status to refuse with, or the messages to send.
    """
    requests, script = [], {}

    def admit(socket, request):
        script[socket.id] = turn = min(len(requests), len(connections) - 1)
        requests.append(parsed(request.path, request.headers))
        return socket.respond(connections[turn], "") if type(connections[turn]) is int else None

    def talk(socket):
        with suppress(ConnectionClosed):
            for message in connections[script[socket.id]]:
                socket.send(message if isinstance(message, str) else json.dumps(message))
            if script[socket.id] == len(connections) - 1:
                socket.recv()

    with serve(talk, "127.0.0.1", 0, process_request=admit) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}", requests


@contextmanager
def web_server(answer):
    """`answer` takes a path and a query, and gives bytes, JSON, a status, or a redirect."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(parsed(self.path, self.headers))
            body = answer(*requests[-1][:2])
            self.send_response({int: body, str: 302}.get(type(body), 200))
            if isinstance(body, str):
                self.send_header("Location", body)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    with _serving(Handler) as address:
        yield address, requests


@contextmanager
def webhook_server():
    """Answers with its `status` and `headers`, and notes each request as `taken` or `refused`."""
    hook = SimpleNamespace(status=200, headers={}, taken=[], refused=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), hook.status
            request = (self.path, self.headers["Idempotency-Key"], json.loads(body))
            (hook.taken if status == 200 else hook.refused).append(request)
            self.send_response(status)
            for header in hook.headers.items():
                self.send_header(*header)
            self.end_headers()

    with _serving(Handler) as hook.url:
        yield hook


@contextmanager
def _serving(handler):
    handler.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
