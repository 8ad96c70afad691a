"""A report overwrites only its own files, and replaces them all or none."""

import shutil
from pathlib import Path

import pytest

from persona_bias.analysis import report
from persona_bias.analysis.report import write_report
from persona_bias.core.errors import InputError
from persona_bias.files.report_folder import FILES, check_out
from tests.simulated import planted, together

ONE = planted([(3, 1, 0, 0), (0, 4, 0, 0)], "one")
TWO = together(ONE, planted([(4, 0, 0, 0), (4, 0, 0, 0)], "two"))


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    write_report(TWO, folder)
    return folder


@pytest.fixture
def out(earlier, tmp_path):
    """A folder that holds a report on two arms."""
    return shutil.copytree(earlier, tmp_path / "out")


def test_a_new_report_removes_its_stale_files_and_no_others(out, tmp_path):
    assert "comparisons.csv" in contents(out)
    mine = {"notes.txt": b"mine", "figures/mine.png": b"mine too"}
    for name, data in mine.items():
        (out / name).write_bytes(data)
    write_report(ONE, out)
    write_report(ONE.iloc[::-1], tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh") | mine
    assert "comparisons.csv" not in contents(out)


@pytest.mark.parametrize("name", FILES)
def test_a_foreign_file_is_refused_before_anything_is_written(name, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("job")
    with pytest.raises(InputError, match=f"overwrite .*{Path(name).name}"):
        write_report(ONE, tmp_path)
    assert contents(tmp_path) == {name: b"job"}


def test_a_foreign_file_that_is_met_only_at_the_end_is_kept_too(tmp_path):
    name = "tables/models.tex"
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"overwrite .*{Path(name).name}"):
        write_report(ONE, tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_file_that_the_user_edited_is_no_longer_ours(out):
    check_out(out)
    answers = out / "answers.csv"
    answers.write_bytes(answers.read_bytes().replace(b",male,", b",female,", 1))
    with pytest.raises(InputError, match=r"answers\.csv"):
        check_out(out)


@pytest.mark.parametrize(("file", "out"), [("a", "a"), ("a", "a/b"), ("figures", ".")])
def test_a_file_in_place_of_a_folder_is_refused(file, out, tmp_path):
    (tmp_path / file).touch()
    with pytest.raises(InputError, match="not a folder"):
        check_out(tmp_path / out)


def test_a_full_disk_leaves_the_last_report_whole(out, monkeypatch):
    def full(table, path):
        path.write_text("half a tab")
        raise OSError("No space left on device")

    before = contents(out)
    monkeypatch.setattr(report, "write_csv", full)
    with pytest.raises(InputError, match="No space left"):
        write_report(ONE, out)
    assert contents(out) == before


def test_a_file_open_in_a_spreadsheet_leaves_the_last_report_whole(out, monkeypatch):
    def replace(source, target, move=Path.replace):
        if source == out / "models.csv":
            raise PermissionError("used by another process")
        return move(source, target)

    before = contents(out)
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match="another process"):
        write_report(ONE, out)
    after = contents(out)
    assert [after.get(name) for name in FILES] == [before.get(name) for name in FILES]
    check_out(out)
