"""A local server that behaves as Prolific's API is documented to, faults included."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "token-of-the-stand-in"
KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))
NEEDED = {
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
}
NEEDED |= {"estimated_completion_time", "reward", "completion_codes"}


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.draft, self.submissions, self.batches, self.paid = None, [], [], []
        self.fault = None  # what goes wrong with a payment: "silence", "error" or "funds"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def sign(self, ids, key=KEY, **claims):
        payload = {"aud": "testserver", "exp": time.time() + 120, "prolific": ids} | claims
        return jwt.encode(payload, key, "RS256", {"kid": "one"})

    def answer(self, path, query, body):
        match path.removeprefix("/api/v1/").strip("/").split("/"):
            case ["studies"] if set(body) >= NEEDED and isinstance(body["reward"], int):
                self.draft = body
                return 201, {"id": "abc123"}
            case ["studies", "abc123"]:
                return 200, {"id": "abc123", "reward": 150}
            case ["submissions"]:
                size, page = min(int(query.get("page_size", 20)), 100), int(query.get("page", 1))
                return 200, {"results": self.submissions[(page - 1) * size : page * size]}
            case ["submissions", "bulk-approve"] if len(body["submission_ids"]) <= 1000:
                for submission in self.submissions:
                    if submission["id"] in body["submission_ids"]:
                        submission["status"] = "APPROVED"
                return 200, {}
            case ["submissions", "bonus-payments"] if (
                len(lines := body["csv_bonuses"].split("\n")) <= 200
            ):
                self.batches.append(lines)
                return 201, {"id": f"batch{len(self.batches) - 1}"}
            case ["bulk-bonus-payments", batch, "pay"] if self.fault != "funds":
                self.paid += self.batches[int(batch.removeprefix("batch"))]  # again, if asked again
                time.sleep(0.6 if self.fault == "silence" else 0)
                return (502 if self.fault == "error" else 202), {}
        return 400, {"error": f"refused for {TOKEN}"}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        address = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if address.path == "/.well-known/study/jwks.json":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
            status, content = 200, {"keys": [key | {"kid": "one", "alg": "RS256", "use": "sig"}]}
        elif self.headers.get("Authorization") != f"Token {TOKEN}":
            status, content = 401, {}
        else:
            status, content = self.server.answer(address.path, dict(parse_qsl(address.query)), body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = respond

    def log_message(self, *arguments):
        pass
