"""From a CSV file to a live study and its export, through the API.

    python examples/api_study.py http://127.0.0.1:8000 TOKEN data.csv TARGET

Make the token on your account page. A worker must be running.
"""

import sys
import time
from pathlib import Path

import httpx

address, token, data, target = sys.argv[1:]
client = httpx.Client(
    base_url=f"{address}/api/", headers={"Authorization": f"Bearer {token}"}, timeout=120
)


def call(method: str, path: str, **options: object) -> httpx.Response:
    response = client.request(method, path, **options)
    if response.is_error:
        sys.exit(response.json()["detail"])
    return response


project = call("POST", "projects/", json={"name": "From a script"}).json()["id"]
with Path(data).open("rb") as file:
    upload = call("POST", "uploads/", data={"project": project}, files={"file": file}).json()
for column in upload["columns"]:
    print(f"{column['name']}: {column['note']}")

job = call(
    "POST", "jobs/", json={"project": project, "upload": upload["id"], "recipe": {"target": target}}
).json()
while job["status"] in ("queued", "running"):
    time.sleep(1)
    job = call("GET", f"jobs/{job['id']}/").json()
if job["status"] != "done":
    sys.exit(job["error"])

slug = f"scripted-{project}"
spec = {
    "slug": slug,
    "title": "When is the AI less sure?",
    "variants": {"labels": [], "clue": ["clue"], "placebo": ["placebo"]},
    "cohorts": {"main": {"places": 6}},
    "blocks": [
        {"bundle": call("GET", f"bundles/{job['bundle']}/").json()["reference"], "questions": 8}
    ],
}
call("POST", "studies/", json={"project": project, "spec": spec})
for finding in call("GET", f"studies/{slug}/check/").json()["findings"]:
    print(f"{finding['level']}: {finding['text']}")
print("Take part at", call("POST", f"studies/{slug}/open/").json()["links"]["main"], flush=True)

while call("GET", f"studies/{slug}/overview/").json()["finished"] < 6:
    time.sleep(1)
call("POST", f"studies/{slug}/close/")
for comparison in call("GET", f"studies/{slug}/results/").json()["comparisons"]:
    print(comparison["sentence"])
for name in ["long.csv", "report.html"]:
    Path(f"{slug}-{name}").write_bytes(call("GET", f"studies/{slug}/downloads/{name}/").content)
