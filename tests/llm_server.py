"""A scripted OpenAI-compatible server on loopback.

    with LLMServer(lambda call: "alpha; beta") as server:
        LLM("openai:test", base_url=server.url).propose(queries)
        server.calls[0].document

A script is an answer, a list of answers to give in turn (the last one repeats), or a function
from a `Call` to an answer. An answer is a reply's text, `completion(...)` or `error(...)`.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict  # with lower-case names
    body: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def document(self):
        """The last message, which holds the document to label."""
        return self.messages[-1]["content"]


@dataclass
class Response:
    body: object  # JSON, or bytes to send as they are
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def completion(content, finish_reason="stop", refusal=None, usage=(100, 10), delay=0):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "test",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }
    if usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        body["usage"] = dict(zip(names, (*usage, sum(usage)), strict=True))
    return Response(body, delay=delay)


def error(status, message="Something went wrong", code=None, param=None, retry_after=0.001):
    body = {"error": {"message": message, "type": code, "code": code, "param": param}}
    return Response(body, status, {"Retry-After": str(retry_after)})


class LLMServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script="alpha; beta"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, call):
        with self._lock:
            turn = len(self.calls)
            self.calls.append(call)
        answer = self.script(call) if callable(self.script) else self.script
        if isinstance(answer, list):
            answer = answer[min(turn, len(answer) - 1)]
        return answer if isinstance(answer, Response) else completion(answer)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = json.loads(self.rfile.read(int(headers["content-length"])))
        response = self.server.answer(Call(self.path, headers, body))
        self.server.closing.wait(response.delay)
        raw = isinstance(response.body, bytes)
        payload = response.body if raw else json.dumps(response.body).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            usual = {"Content-Type": "application/json", "Content-Length": len(payload)}
            for name, value in (usual | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *args):
        pass
