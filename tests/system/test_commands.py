import re
import signal
import subprocess
import sys
import zipfile

import httpx
import psutil
import pytest

from benchmarks.crowd import STUDY
from benchmarks.servers import Installation, Service, free_port, listening
from tests.support import ROOT, cli
from tests.system.test_faults import at_a_question


def run_demo(installation, port):
    """Until the tabular study opens; then Ctrl-C. Returns what it printed."""
    command = installation.command("demo", "--port", port)
    with Service(
        command,
        port,
        env=installation.env,
        cwd=installation.home.parent,
        stdout=subprocess.PIPE,
        text=True,
    ) as demo:
        printed = ""
        for line in demo.process.stdout:
            printed += line
            if "/studies/tabular/results/" in line:
                break
        assert "I agree" in httpx.get(f"{demo.url}/s/tabular/", timeout=30).text
        family = demo.family()
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(20) == 0
        alive = psutil.wait_procs(family[1:], 5)[1]
        assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive) and not listening(
            port
        )
    return printed


def test_demo_from_an_empty_home_and_again(tmp_path):
    installation, port = Installation(tmp_path / "home"), free_port()
    (tmp_path / "analysis.py").write_text(
        "raise SystemExit('a script of the user, not the package')"
    )
    first, second = run_demo(installation, port), run_demo(installation, port)
    password = re.search(r"password: (\S{16})\n", first)[1]
    assert "lsat: " in first and "lsat: " not in second and password in second
    jobs = "print(*models.Job.objects.order_by('pk').values_list('data', 'crashes'))"
    assert (
        installation.python(jobs) == "('lsat', 0) ('compas', 0) ('mnist479', 0) ('digit-strips', 0)"
    )
    assert (installation.home / "secret-key").stat().st_mode & 0o077 == 0


def test_a_web_process_loads_no_heavy_library_and_logs_no_address(tmp_path, lsat, capfd):
    installation = Installation(tmp_path)
    installation.open_study(STUDY.format(bundle=lsat), "load")
    with installation.serve() as server:
        client, page = at_a_question(server.url)
        assert (
            client.get("/nothing/").status_code == 404
            and client.get("/", headers={"Host": "evil.example"}).status_code == 400
        )
        assert (
            page.headers["Content-Security-Policy"].startswith("default-src 'none'")
            and "Log in" in client.get("/").text
        )
        mapped = " ".join(
            region.path for process in server.family() for region in process.memory_maps()
        )
        assert "granian" in mapped and not re.search("/(torch|pandas|scipy)/", mapped)
        with pytest.raises(RuntimeError, match="Choose another --port"):
            installation.run("serve", "--port", server.port)
    assert "127.0.0.1" not in re.sub("Serving at .*", "", capfd.readouterr().err)


def test_https_settings_pass_djangos_deployment_check(tmp_path):
    installation = Installation(tmp_path, PUBLIC_URL="https://study.example.org")
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING")


def test_manage_py_is_the_same_and_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "manage.py", "--help"],
        capture_output=True,
        text=True,
    )
    assert "analyze" in done.stdout and not re.search(
        r"\| +(torch|pandas|numpy|django)$", done.stderr, re.M
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explain nothing.csv --out {}/b", "is not a file, a folder or one of"),
        ("explain lsat --out {}/b --methods clew", "no method 'clew'"),
        ("explain lsat --out {}/b --min race=3", "'race' is a category"),
        ("explain lsat --out {}/b --seed -1", "seed"),
        ("concepts {} --out {}/b", "has no labels.csv"),
        ("analyze {}/none.csv", "There is no file"),
        ("power --baseline 61", "baseline"),
        ("study open nothing", "There is no study 'nothing'"),
        ("study create {}/none.yaml", "There is no file"),
        ("restore {}/none.zip", "No such file"),
    ],
)
def test_bad_input_names_its_cause(db, tmp_path, arguments, message):
    assert message in cli(*arguments.replace("{}", str(tmp_path)).split(), fails=True).stderr


def test_the_wheel_holds_templates_examples_and_data(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    code = (
        "import studyplatform.home as home, explainers, django.test\n"
        "assert 'site' in home.SHIPPED.parts and (home.SHIPPED / 'examples/mnist.yaml').exists()\n"
        "home.prepare()\n"
        "client = django.test.Client(headers={'host': 'localhost'})\n"
        "print(client.get('/login/').status_code, client.get('/static/base.css').status_code)\n"
        "print(len(explainers.read_data('mnist479').test))"
    )
    env = Installation(tmp_path / "home").env
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path / "site", env=env, capture_output=True, text=True
    )
    assert done.stdout.split() == ["200", "200", "3019"], done.stderr
