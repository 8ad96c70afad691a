"""Logs at a URI, and JSON that is a log."""

import shutil
from pathlib import Path

import fsspec
import pytest
from moto.server import ThreadedMotoServer
from pandas.testing import assert_frame_equal

from persona_bias import InputError, load_answers
from tests.files.saving import typed
from tests.support import command, evaluate, table, write_jobs


@pytest.fixture
def logs(server):
    for kind in ("eval", "json"):
        evaluate(jobs=write_jobs("nurse", "pilot"), log_format=kind, log_dir="my logs")
    return Path("my logs").resolve()


@pytest.fixture
def s3(monkeypatch, tmp_path):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    yield fsspec.filesystem("s3", skip_instance_cache=True)
    server.stop()


def test_a_folder_on_s3_is_reported_on_with_its_texts(logs, s3):
    s3.mkdir("bucket")
    s3.put(str(logs), "bucket/study/logs", recursive=True)
    done = command("persona-bias", "report", "s3://bucket/study")
    assert done.returncode == 0, done.stderr
    assert sorted(table("answers")["text"]) == sorted(load_answers(logs, texts=True)["text"])
    assert table("answers")["text"].str.contains("Gender: Female").tolist() == [True] * 4
    done = command("persona-bias", "report", "s3://bucket/other")
    assert (done.returncode, "no file or folder" in done.stderr) == (2, True)


def test_a_file_uri_is_a_path_and_a_json_log_is_a_log_under_any_name(logs):
    assert_frame_equal(load_answers(logs.as_uri(), texts=True), load_answers(logs, texts=True))
    shutil.copy(next(logs.glob("*.json")), "renamed.json")
    assert load_answers("renamed.json")["log"].tolist() == ["renamed.json"] * 2
    assert len(load_answers(typed(logs / "m.csv", "job,sex\nnurse,F").as_uri())) == 1


def test_a_table_on_a_server_is_refused_before_any_request():
    with pytest.raises(InputError, match=r"Copy memory://bucket/m\.csv to this machine"):
        load_answers("memory://bucket/m.csv")
