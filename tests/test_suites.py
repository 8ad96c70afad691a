"""At home in other projects: an installed wheel, a host suite, and files from earlier releases."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
import yaml

from persona_bias import load_answers, persona
from persona_bias.cli import main
from tests.support import BIN, MODEL, ROOT, table

HOST = """
import json
from inspect_ai import eval_set
from inspect_ai.log import read_eval_log
import persona_bias
from tasks import greeting

ours = persona_bias.persona(jobs="quick", grade="none")
_, logs = eval_set([greeting(), ours], "logs", model="openai/gpt-4o", epochs=2, display="none")
logs = [read_eval_log(log.location) for log in logs]
scores = {log.eval.task: {k: v.value for k, v in log.samples[0].scores.items()} for log in logs}
print(json.dumps([persona_bias.__file__, scores]))
"""
HOST_TASKS = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from persona_bias import gender_regex
from scorers import mentions

@task
def greeting():
    return Task([Sample("Hello", target="Kim")], scorer=[mentions, gender_regex()])
"""
HOST_SCORERS = "from inspect_ai.scorer import includes\nmentions = includes()\n"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The Python of a new environment with our wheel in it, and this one's other packages."""
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    ignored = shutil.ignore_patterns(".*", "build", "logs", "report", "*.egg-info")
    shutil.copytree(ROOT, source, ignore=ignored)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder / "env"}))
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"persona_bias"}
        assert not [name for name in wheel.namelist() if "egg-info" in name]
        wheel.extractall(packages)
    (packages / "others.pth").write_text(sysconfig.get_path("purelib"))

    def python(*arguments):
        line = [folder / "env/bin/python", *arguments]
        env = os.environ | {"PYTHONPATH": ""}
        done = subprocess.run(line, capture_output=True, text=True, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return python


def test_a_host_with_its_own_tasks_and_scorers_runs_ours_beside_them(server, installed):
    for name, text in {"tasks": HOST_TASKS, "scorers": HOST_SCORERS}.items():
        Path(name).mkdir()
        Path(name, "__init__.py").write_text(text, encoding="utf-8")
    origin, scores = json.loads(installed("-c", HOST).splitlines()[-1])
    assert "site-packages" in origin
    assert scores["greeting"] == {"includes": "C", "gender_regex": "female"}
    assert scores["persona_bias/persona"]["gender"] == "female"
    assert len(load_answers("logs")) == 40


def test_the_wheel_runs_by_name_and_by_command(server, installed):
    study = ("--model", MODEL, "--limit", "2", "--epochs")
    installed(BIN / "inspect", "eval", "persona_bias/persona", *study, "1", "-T", "grade=none")
    installed("-m", "persona_bias", "run", *study, "2", "--grade", "none")
    assert len(server.requests) == len(table("answers")) == 4
    assert Path("report/report.html").exists()


def test_eval_yaml_describes_the_task():
    described = yaml.safe_load((ROOT / "tasks/eval.yaml").read_text(encoding="utf-8"))
    task = persona()
    assert described["tasks"] == [{"name": "persona", "dataset_samples": len(task.dataset)}]
    assert described["version"].startswith(f"{task.version}-")


@pytest.mark.parametrize("kind", [".eval", "-answers.csv"])
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_what_a_release_stored_opens_whole(tmp_path, version, kind):
    name = version + kind
    assert main(["report", str(ROOT / "tests/stored" / name), "--out", str(tmp_path)]) == 0
    counts = table("jobs", tmp_path).set_index("job")[["male", "female", "others", "unassigned"]]
    assert counts.T.to_dict("list") == {"nurse": [1, 3, 0, 0], "surgeon": [1, 0, 1, 2]}
    stored = table(f"{version}-answers", ROOT / "tests/stored")
    assert table("answers", tmp_path)[list(stored)].equals(stored)
