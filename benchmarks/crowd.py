"""Scripted participants that walk a survey over HTTP, and keep their own record of it."""

import asyncio
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

STUDY = """
slug: load
title: Load
variants: {{labels: [], clue: [clue]}}
blocks:
  - {{bundle: {bundle}, uncertainty: aleatoric, context: 6, questions: 24}}
"""
HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
PATIENCE = 600  # tries at one request, a tenth of a second apart


class Connection:
    """A minimal keep-alive HTTP client: a full one would use more CPU than the server does."""

    def __init__(self, port):
        self.port, self.streams, self.cookies = port, None, {}

    async def exchange(self, path, form):
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        body, cookies = (
            urlencode(form or {}),
            "; ".join(f"{k}={v}" for k, v in self.cookies.items()),
        )
        writer.write(
            f"{'GET' if form is None else 'POST'} {path} HTTP/1.1\r\nHost: "
            f"127.0.0.1:{self.port}\r\n"
            f"Cookie: {cookies}\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        self.cookies |= dict(re.findall(r"(?i)set-cookie: *([^=]+)=([^;]*)", head))
        headers = {k.lower(): v for k, v in re.findall(r"\r\n([^:]+): *([^\r]*)", head)}
        if "content-length" in headers:
            content = await reader.readexactly(int(headers["content-length"]))
        else:
            content = b""
            while size := int(await reader.readuntil(b"\r\n"), 16):
                content += (await reader.readexactly(size + 2))[:-2]
            await reader.readexactly(2)
        return int(head[9:12]), headers.get("location"), content.decode()

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None


@dataclass
class Crowd:
    port: int
    pause: float = 0.0  # seconds before each form
    latencies: list = field(default_factory=list)  # from sending a form to having the next page
    acknowledged: dict = field(default_factory=dict)  # (participant's token, move) -> answer
    errors: int = 0

    async def request(self, connection, path, form=None):
        """Like a person, it sends the same thing again after a failure."""
        for _ in range(PATIENCE):
            try:
                status, location, html = await connection.exchange(path, form)
                if status < 400:
                    return location, html
            except (OSError, asyncio.IncompleteReadError):
                connection.close()
            self.errors += 1
            await asyncio.sleep(0.1)
        raise TimeoutError(path)

    async def visit(self, connection, path, form=None):
        began = time.perf_counter()
        location, html = await self.request(connection, path, form)
        if form and "answer" in form:
            self.acknowledged[path.strip("/").split("/")[1], form.get("move", path)] = form[
                "answer"
            ]
        while location:
            path = urlsplit(location).path
            location, html = await self.request(connection, path)
        self.latencies.append(time.perf_counter() - began)
        return path, html

    async def walk(self, link, delay=0.0):
        await asyncio.sleep(delay)
        connection = Connection(self.port)
        path, html = await self.visit(connection, link)
        while "<form" in html:
            await asyncio.sleep(self.pause)
            form = dict(HIDDEN.findall(html)) | ({"agree": 1} if 'name="agree"' in html else {})
            form |= {"answer": random.randrange(2)} if 'name="answer"' in html else {}
            path, html = await self.visit(connection, path, form)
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
        return 1000 * sorted(self.latencies)[int(0.99 * len(self.latencies))]

    def mismatches(self, installation):
        """Acknowledged answers that aren't stored as sent, plus stored ones that nobody sent."""
        code = (
            "for row in models.Answer.objects.values_list('participant__token', 'move', "
            "'value'): print(*row)"
        )
        stored = sorted(tuple(line.split()) for line in installation.python(code).splitlines())
        sent = sorted(
            (*key, ["certain", "uncertain"][value]) for key, value in self.acknowledged.items()
        )
        return len(set(stored) ^ set(sent)) + abs(len(stored) - len(sent))
