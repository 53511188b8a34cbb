"""Scripted participants that walk a survey over HTTP, and keep their own record of it."""

import asyncio
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

STUDY = """
slug: load
title: Load
variants: {{labels: [], clue: [clue]}}
blocks:
  - {{bundle: {bundle}, uncertainty: aleatoric, context: 6, questions: 24}}
"""
DECISIONS = """
slug: load
title: Load
variants: {{advice: [prediction], explained: [prediction, confidence, highlights]}}
blocks:
  - task: decision
    items: {bundle}
    show: [review]
    truth: sentiment
    stages: [alone, advised]
    questions: 12
"""
HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
MOST_TRIES = 600  # at one request
RETRY_PAUSE = 0.1  # seconds
ANSWERS = ["certain", "uncertain"]  # as they are stored, by the number that a form sends
PRINT_ANSWERS = """
for row in models.Answer.objects.values_list("participant__token", "move", "value"):
    print(*row)
"""


class Reply(NamedTuple):
    status: int
    location: str | None
    html: str


class Page(NamedTuple):
    path: str
    html: str


class Connection:
    """A minimal keep-alive HTTP client: a full one would use more CPU than the server does."""

    def __init__(self, port):
        self.port = port
        self.reader = None
        self.writer = None
        self.cookies = {}

    async def exchange(self, path, form):
        """Posts the form or, if that is None, gets the path."""
        if self.writer is None:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writer.write(self.request_for(path, form))
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        self.cookies.update(re.findall(r"(?i)set-cookie: *([^=]+)=([^;]*)", head))
        headers = {
            name.lower(): value for name, value in re.findall(r"\r\n([^:]+): *([^\r]*)", head)
        }
        if "content-length" in headers:
            content = await self.reader.readexactly(int(headers["content-length"]))
        else:
            content = await self.read_chunks()
        status = int(head.split(maxsplit=2)[1])
        return Reply(status, headers.get("location"), content.decode())

    def request_for(self, path, form):
        method = "GET" if form is None else "POST"
        body = urlencode(form or {})
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        lines = [
            f"{method} {path} HTTP/1.1",
            f"Host: 127.0.0.1:{self.port}",
            f"Cookie: {cookies}",
            "Content-Type: application/x-www-form-urlencoded",
            f"Content-Length: {len(body)}",
            "",
            body,
        ]
        return "\r\n".join(lines).encode()

    async def read_chunks(self):
        content = b""
        while True:
            size = int(await self.reader.readuntil(b"\r\n"), 16)
            content += await self.reader.readexactly(size)
            await self.reader.readexactly(len(b"\r\n"))
            if size == 0:
                return content

    def close(self):
        if self.writer:
            self.writer.close()
        self.reader = None
        self.writer = None


def filled_in(html):
    """The page's form, with consent or a random answer if it asks for one."""
    form = dict(HIDDEN.findall(html))
    if 'name="agree"' in html:
        form["agree"] = 1
    if 'name="answer"' in html:
        form["answer"] = random.randrange(len(ANSWERS))
    return form


@dataclass
class Crowd:
    port: int
    pause: float = 0.0  # seconds before each form
    latencies: list = field(default_factory=list)  # from sending a form to having the next page
    acknowledged: dict = field(default_factory=dict)  # (participant's token, move) -> answer
    errors: int = 0

    async def request(self, connection, path, form=None):
        """Like a person, it sends the same thing again after a failure."""
        for _ in range(MOST_TRIES):
            try:
                reply = await connection.exchange(path, form)
                if reply.status < 400:
                    return reply
            except (OSError, asyncio.IncompleteReadError):
                connection.close()
            self.errors += 1
            await asyncio.sleep(RETRY_PAUSE)
        raise TimeoutError(path)

    async def visit(self, connection, path, form=None):
        """Returns the page at the end of any redirects."""
        began = time.perf_counter()
        reply = await self.request(connection, path, form)
        if form and "answer" in form:
            token = path.strip("/").split("/")[1]
            move = form.get("move", path)  # oTree has an address for each page instead
            self.acknowledged[token, move] = form["answer"]
        while reply.location:
            path = urlsplit(reply.location).path
            reply = await self.request(connection, path)
        self.latencies.append(time.perf_counter() - began)
        return Page(path, reply.html)

    async def walk(self, link, delay=0.0):
        await asyncio.sleep(delay)
        connection = Connection(self.port)
        page = await self.visit(connection, link)
        while "<form" in page.html:
            await asyncio.sleep(self.pause)
            page = await self.visit(connection, page.path, filled_in(page.html))
        connection.close()

    def run(self, links, over=0.0):
        """Everyone arrives within `over` seconds."""

        async def everyone():
            await asyncio.gather(*(self.walk(link, random.uniform(0, over)) for link in links))

        with ThreadPoolExecutor() as pool:  # this thread may have an event loop already
            pool.submit(asyncio.run, everyone()).result()
        return self

    @property
    def p99(self):
        """In milliseconds."""
        rank = int(0.99 * len(self.latencies))
        return 1000 * sorted(self.latencies)[rank]

    def mismatches(self, installation):
        """Acknowledged answers that aren't stored as sent, plus stored ones that nobody sent."""
        lines = installation.python(PRINT_ANSWERS).splitlines()
        stored = [tuple(line.split()) for line in lines]
        sent = [
            (token, move, ANSWERS[answer]) for (token, move), answer in self.acknowledged.items()
        ]
        differing = set(stored) ^ set(sent)
        return len(differing) + abs(len(stored) - len(sent))
