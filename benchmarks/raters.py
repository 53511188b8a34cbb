"""Whether every pair gets its judgements, and how few get more, when a crowd comes and leaves.

    python -m benchmarks.raters TABLE

TABLE has the columns item, instruction, input, system and output. 200 scripted raters work at once,
and a fifth of them leave on a random page. Whoever finishes is replaced, until the link turns
people away. Nobody waits for `abandon_minutes`.
"""

import asyncio
import random
import sys
import time
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from benchmarks.crowd import HIDDEN, Connection, Crowd
from benchmarks.servers import postgresql
from benchmarks.serving import installed

STUDY = """
slug: load
title: Load
blocks:
  - {{task: compare, items: {bundle}, show: [instruction, input], raters: 3}}
"""
AT_ONCE = 200
LEAVING = 0.2
PAGES = 20


@dataclass
class Raters(Crowd):
    joined: int = 0

    async def rate(self):
        """Whether they were admitted."""
        connection = Connection(self.port)
        try:
            reply = await connection.exchange("/s/load/", None)
            form = dict(HIDDEN.findall(reply.html)) | {"agree": 1}
            if reply.status != 200 or not (reply := await connection.exchange("/s/load/", form))[1]:
                return False
            self.joined += 1
            patience = random.randrange(PAGES) if random.random() < LEAVING else PAGES + 5
            page = await self.visit(connection, reply.location)
            while "<form" in page.html and patience:
                await asyncio.sleep(self.pause * random.lognormvariate(0, 0.5))
                form = dict(HIDDEN.findall(page.html)) | {"q0": random.randrange(3)}
                page = await self.visit(connection, page.path, form)
                patience -= 1
            return True
        finally:
            connection.close()

    async def seat(self):
        while await self.rate():
            pass

    async def everyone(self, at_once):
        await asyncio.gather(*(self.seat() for _ in range(at_once)))


def judgements_by_pair(installation):
    path = installation.home / "long.csv"
    installation.run("study", "export", "load", "--out", path)
    rows = pd.read_csv(path).query("excluded != excluded")
    pairs = [(row.item, *sorted([row.a, row.b])) for row in rows.itertuples()]
    people = Counter(pair for pair, _ in set(zip(pairs, rows["participant"], strict=True)))
    return pd.Series(people), (rows["a"] < rows["b"]).mean(), len(rows) - people.total()


def main(table):
    with postgresql() as database:
        for name, url, pause in [
            ("SQLite", "", 0),
            ("SQLite", "", 2),
            ("PostgreSQL", database.url, 0),
        ]:
            with installed(table, STUDY, DATABASE_URL=url) as ours, ours.serve() as server:
                pairs = int(ours.python(PAIRS))
                raters = Raters(server.port, pause)
                began = time.perf_counter()
                before = server.cpu_seconds()
                asyncio.run(raters.everyone(AT_ONCE))
                cpu = server.cpu_seconds() - before
                counts, first_on_left, twice = judgements_by_pair(ours)
                print(
                    f"{name}, pauses of {pause} s: {raters.joined} raters in "
                    f"{time.perf_counter() - began:.0f} s; {(counts >= 3).sum():,} of {pairs:,} "
                    f"pairs have three, and {(counts > 3).sum() / pairs:.1%} more; {twice} judged "
                    f"twice by one person; sides {first_on_left:.1%}; {raters.errors} errors; "
                    f"{counts.sum() / cpu:.0f} judgements per CPU-second; p99 {raters.p99:.0f} ms"
                )


PAIRS = """
from surveys.domain.results.coverage import coverage
print(coverage(models.Study.objects.get())[0]["units"])
"""

if __name__ == "__main__":
    main(sys.argv[1])
