"""A local server that behaves as Prolific's API is documented to, faults included."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "token-of-the-stand-in"
KEY = rsa.generate_private_key(65537, 2048)
OTHER_KEY = rsa.generate_private_key(65537, 2048)
NEEDED = {
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
    "completion_codes",
}
STUDY = "abc123"
PROJECT = "5f" * 12


def valid_draft(draft):
    actions = [action for code in draft.get("completion_codes", []) for action in code["actions"]]
    screen_outs = [a for a in actions if a["action"] == "FIXED_SCREEN_OUT_PAYMENT"]
    return (
        set(draft) >= NEEDED
        and isinstance(draft["reward"], int)
        and draft.get("project", PROJECT) == PROJECT
        and all(a.get("return_reason") for a in actions if a["action"] == "REQUEST_RETURN")
        and len(screen_outs) <= 1
        and all(a["slots"] and a["fixed_screen_out_reward"] < draft["reward"] for a in screen_outs)
    )


class StandIn(ThreadingHTTPServer):
    """`faults` maps a part of a path to what goes wrong there:

    refused: 400, and no effect. dropped: 502, and no effect. lost: 502 after the effect.
    slow: the answer comes late. With `lagging`, orders take effect only at `catch_up`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def reset(self):
        self.studies = {}
        self.submissions = []
        self.batches = []
        self.approvals = []  # every submission that we were asked to approve
        self.rewards = []  # (participant, cents)
        self.ordered = []  # bonuses, as "participant,amount"
        self.paid = []  # those that have taken effect
        self.faults = {}
        self.lagging = False
        self.queue = []

    def sign(self, ids, key=KEY, **claims):
        payload = {"aud": "testserver", "exp": time.time() + 120, "prolific": ids} | claims
        return jwt.encode(payload, key, "RS256", {"kid": "one"})

    def begin(self, participant, status="ACTIVE"):
        number = len(self.submissions)
        submission = {"id": f"s{number}", "participant_id": participant, "status": status}
        self.submissions.append(submission)
        return submission

    def complete(self, submission, code):
        """What happens when a participant comes back with a code."""
        codes = {entry["code"]: entry for entry in self.studies[STUDY]["completion_codes"]}
        (action,) = codes[code]["actions"]
        if action["action"] == "FIXED_SCREEN_OUT_PAYMENT":
            submission["status"] = "SCREENED OUT"
            self.rewards.append((submission["participant_id"], action["fixed_screen_out_reward"]))
        else:
            returned = action["action"] == "REQUEST_RETURN"
            submission["status"] = "RETURNED" if returned else "AWAITING REVIEW"

    def approve(self, ids):
        for submission in self.submissions:
            if submission["id"] in ids and submission["status"] == "AWAITING REVIEW":
                submission["status"] = "APPROVED"
                self.rewards.append((submission["participant_id"], self.studies[STUDY]["reward"]))

    def three_weeks_later(self):
        self.approve([submission["id"] for submission in self.submissions])

    def order(self, effect):
        self.queue.append(effect)
        if not self.lagging:
            self.catch_up()

    def catch_up(self):
        while self.queue:
            self.queue.pop(0)()

    def answer(self, path, query, body):
        fault = next((fault for part, fault in self.faults.items() if part in path), None)
        if fault in ("refused", "dropped"):
            return (400 if fault == "refused" else 502), {"error": f"refused for {TOKEN}"}
        reply = self.carry_out(path, query, body)
        time.sleep(0.6 if fault == "slow" else 0)
        return (502, {}) if fault == "lost" else reply

    def carry_out(self, path, query, body):
        match path.removeprefix("/api/v1/").strip("/").split("/"):
            case ["studies"] if valid_draft(body):
                study = f"{STUDY}{len(self.studies) or ''}"
                self.studies[study] = body | {"id": study}
                return 201, self.studies[study]
            case ["studies", study] if study in self.studies:
                return 200, self.studies[study]
            case ["submissions"]:
                size = min(int(query.get("page_size", 20)), 100)
                page = int(query.get("page", 1))
                found = self.submissions if query["study"] == STUDY else []
                return 200, {"results": found[(page - 1) * size : page * size]}
            case ["submissions", "bulk-approve"] if len(body["submission_ids"]) <= 1000:
                self.approvals += body["submission_ids"]
                self.order(lambda: self.approve(body["submission_ids"]))
                return 200, {}
            case ["submissions", "bonus-payments"]:
                return self.set_up_bonuses(body["csv_bonuses"].split("\n"))
            case ["submissions", submission]:
                return 200, {"bonus_payments": self.bonuses_of(submission)}
            case ["bulk-bonus-payments", batch, "pay"]:  # again, if asked again
                lines = self.batches[int(batch.removeprefix("batch"))]
                self.ordered += lines
                self.order(lambda: self.paid.extend(lines))
                return 202, {}
        return 400, {"error": f"refused for {TOKEN}"}

    def set_up_bonuses(self, lines):
        known = {submission["participant_id"] for submission in self.submissions}
        if len(lines) > 200 or any(line.split(",")[0] not in known for line in lines):
            return 400, {"error": "too many ids, or one that is unknown"}
        self.batches.append(lines)
        return 201, {"id": f"batch{len(self.batches) - 1}"}

    def bonuses_of(self, submission_id):
        (participant,) = (s["participant_id"] for s in self.submissions if s["id"] == submission_id)
        lines = [line.split(",") for line in self.paid]
        return [round(100 * float(amount)) for who, amount in lines if who == participant]


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        address = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if address.path == "/.well-known/study/jwks.json":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
            self.reply(200, {"keys": [key | {"kid": "one", "alg": "RS256", "use": "sig"}]})
        elif self.headers.get("Authorization") != f"Token {TOKEN}":
            self.reply(401, {})
        else:
            self.reply(*self.server.answer(address.path, dict(parse_qsl(address.query)), body))

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = respond

    def log_message(self, *arguments):
        pass
