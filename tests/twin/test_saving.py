"""Saves are whole or absent, through errors, kills and a second writer."""

import os
import shutil
import stat
from itertools import count
from pathlib import Path

import pytest
from support import SHOP, write

import twin
from twin import files
from twin.model import Draft

OLD = {"a.csv": b"old a", "c.csv": b"old c", "mine.txt": b"mine"}
NEW = {"a.csv": b"new a", "b.csv": b"new b", "c.csv": b"new c"}


def contents(folder):
    return {each.name: each.is_file() and each.read_bytes() for each in folder.iterdir() if each.name != files.PREVIOUS}


def before_each_change(monkeypatch, act):
    def hook(call):
        def hooked(*arguments, **options):
            act(*arguments)
            return call(*arguments, **options)

        return hooked

    for name in ("replace", "rename", "mkdir", "rmdir", "unlink", "fsync", "link"):
        monkeypatch.setattr(os, name, hook(getattr(os, name)))


def kills(folder, monkeypatch, work):
    """Copies of the folder as a kill before each change to the disk would leave it."""
    copies, busy = [], []

    def copy(*_):
        if not busy:
            busy.append(True)
            copies.append(shutil.copytree(folder, folder.with_name(f"{folder.name}-{len(copies)}")))
            busy.clear()

    with monkeypatch.context() as patch:
        before_each_change(patch, copy)
        work()
    return copies


@pytest.fixture
def folder(tmp_path):
    files.write_folder(tmp_path / "folder", OLD)
    return tmp_path / "folder"


def test_a_save_keeps_the_previous_versions_and_leaves_nothing_else(folder):
    (folder / "a.csv").chmod(0o640)
    kept = files.replace_files(folder, NEW.items())
    assert contents(folder) == OLD | NEW
    assert contents(kept) == {"a.csv": b"old a", "c.csv": b"old c"}
    assert stat.S_IMODE((folder / "a.csv").stat().st_mode) == 0o640


def test_an_error_at_any_step_of_a_save_leaves_all_old_or_all_new(tmp_path, monkeypatch):
    for failing in count():
        files.write_folder(folder := tmp_path / str(failing), OLD)
        steps = count()

        def fail(*_, steps=steps, failing=failing):
            if next(steps) == failing:
                raise OSError("No space left on device")

        with monkeypatch.context() as patch:
            before_each_change(patch, fail)
            try:
                files.replace_files(folder, NEW.items())
                expected = [OLD | NEW]
            except OSError:
                expected = [OLD]
            except twin.InputError:
                expected = [OLD, OLD | NEW]
        assert {name: held for name, held in contents(folder).items() if name[0] != "."} in expected
        if next(steps) <= failing:
            break
    assert failing > 10


def test_a_kill_at_any_step_of_a_save_or_of_its_undoing_leaves_all_old_or_all_new(folder, monkeypatch):
    mixed = 0
    for killed in kills(folder, monkeypatch, lambda: files.replace_files(folder, NEW.items())):
        mixed += (killed / "a.csv").read_bytes()[:3] != (killed / "c.csv").read_bytes()[:3]
        for each in [*kills(killed, monkeypatch, lambda killed=killed: files.undo_broken_save(killed)), killed]:
            files.undo_broken_save(each)
            assert {name: held for name, held in contents(each).items() if name[0] != "."} in (OLD, OLD | NEW)
            files.replace_files(each, NEW.items())
            assert contents(each) == OLD | NEW
            assert b"old a" in [file.read_bytes() for file in each.glob(f"{files.PREVIOUS}/*/a.csv")]
    assert mixed


def test_a_model_is_never_loaded_half_saved_and_a_later_edit_is_kept(tmp_path, monkeypatch):
    model = write(tmp_path / "model", SHOP)
    draft = Draft.open(model)
    for table in ("inventory", "products", "supply"):
        draft = draft.with_table(table, draft.table(table).assign(product="Q"))
    killed = kills(model, monkeypatch, lambda: draft.save(model))
    half = next(each for each in killed if "Q" in (each / "inventory.csv").read_text(encoding="utf-8"))
    edited = shutil.copytree(half, tmp_path / "edited")
    assert {twin.load(each).tables["products"]["product"][0] for each in killed} == {"P", "Q"}
    (edited / "inventory.csv").write_text("site,product,policy\nDC,*,on_demand\n")
    assert twin.load(edited).tables["inventory"]["product"][0] == "*"


@pytest.mark.parametrize("is_there", [False, True])
def test_a_killed_new_folder_can_be_written_again(tmp_path, monkeypatch, is_there):
    (tmp_path / "root/out" if is_there else tmp_path / "root").mkdir(parents=True)
    for root in kills(tmp_path / "root", monkeypatch, lambda: files.write_folder(tmp_path / "root/out", NEW)):
        shown = {file.name for file in root.glob("out/*.csv")}
        assert is_there or shown in (set(), NEW.keys())
        try:
            files.write_folder(root / "out", NEW)
        except twin.InputError:
            assert shown == NEW.keys()
        assert {file.name: file.read_bytes() for file in root.glob("out/*.csv")} == NEW
        assert list(root.iterdir()) == [root / "out"]


def test_a_file_that_excel_has_open_is_named_and_nothing_is_saved(folder, monkeypatch):
    def refuse(*paths):
        if folder / "c.csv" in [Path(each) for each in paths if isinstance(each, str | Path)]:
            raise PermissionError(13, "Access is denied")

    before_each_change(monkeypatch, refuse)
    with pytest.raises(twin.InputError, match=r"c\.csv can't be written: it is open in another program"):
        files.replace_files(folder, NEW.items())
    with pytest.raises(twin.InputError, match="open in another"), files.replacing(folder / "c.csv") as draft:
        draft.write_bytes(b"new")
    assert contents(folder) == OLD


@pytest.mark.parametrize("has_links", [True, False])
def test_of_two_writers_of_a_new_file_the_first_to_finish_keeps_it(tmp_path, monkeypatch, has_links):
    def no_links(*_):
        raise OSError("Operation not supported")

    if not has_links:
        monkeypatch.setattr(os, "link", no_links)
    file = tmp_path / "a.csv"
    with (
        pytest.raises(twin.InputError, match="exists already"),
        files.creating(file) as slow,
        slow.open("wb") as opened,
    ):
        with files.creating(file) as quick:
            quick.write_bytes(b"quick")
        opened.write(b"slow, and longer")
    assert contents(tmp_path) == {"a.csv": b"quick"}


def test_of_two_writers_of_a_new_folder_the_first_to_finish_keeps_it(tmp_path):
    with pytest.raises(twin.InputError, match="already holds"), files.adding_files(tmp_path / "out", OLD) as slow:
        files.write_folder(tmp_path / "out", NEW)
        (slow / "a.csv").write_bytes(b"slow")
    assert contents(tmp_path / "out") == NEW


def test_no_file_is_made_in_a_folder_for_its_owner_alone(folder, monkeypatch):
    modes = []
    mkdir = os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.append(mode) or mkdir(path, mode))
    files.replace_files(folder, NEW.items())
    files.write_folder(folder / "new", NEW)
    assert set(modes) == {0o777}
