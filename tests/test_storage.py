import errno
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from kprag import Document, Predictor, storage
from kprag.errors import IndexFormatError, OutputError
from kprag.storage.packing import FORMAT

STORED = Path(__file__).parent / "indexes"
EXTRA = Document("Trams ran here until the war.", "Trams", ["transport history"], "trams")


def size(folder):
    return len(Predictor.load(folder).model.index)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_released_format_opens_whole(version, labelled):
    predictor = Predictor.load(STORED / f"format-{version}")
    assert list(predictor.model.index) == labelled[:3]
    assert len(predictor.model.held_out) == 3
    assert labelled[0].keyphrases[-1] in predictor.predict(labelled[0].title).ranked


def test_trust_from_format_2_gives_the_scores_that_it_gave(tmp_path):
    saved = {"other": [{"id": EXTRA.id, "keyphrases": ["war", "rail transport"]}]}
    Predictor.load(STORED / "format-2").save(tmp_path / "converted")
    for folder in (STORED / "format-2", tmp_path / "converted"):
        scores = {
            k.text: k.score for k in Predictor.load(folder, saved=saved, top=3).predict(EXTRA)
        }
        expected = {"war": 0.1024, "Trams": 0.0916, "rail transport": 0.0422}
        assert scores == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-1], lambda b: b"", lambda b: b"{}" + b, lambda b: b[:-900] + b"\xff" + b[-899:]],
)
def test_a_damaged_index_is_refused(own_index, damage):
    file = own_index / "index.safetensors"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(IndexFormatError, match="damaged"):
        Predictor.load(own_index)


def test_a_newer_format_is_refused(own_index):
    file = own_index / "index.safetensors"
    with safe_open(file, "numpy") as stored:
        header = stored.metadata() | {"format": str(FORMAT + 1)}
    save_file(load_file(file), file, header)
    with pytest.raises(IndexFormatError, match="Upgrade kprag"):
        Predictor.load(own_index)


def changed(folder, **changes):
    model = Predictor.load(folder).model
    storage.save(replace(model, index=replace(model.index, **changes)), folder)


def test_an_index_cannot_choose_a_model_to_run(own_index):
    changed(own_index, encoder="someone/else")
    with pytest.raises(IndexFormatError, match="someone/else"):
        Predictor.load(own_index)


def test_vectors_from_another_encoder_are_refused(own_index):
    changed(own_index, vectors=Predictor.load(own_index).model.index.vectors[:, ::-1])
    with pytest.raises(IndexFormatError, match="differs from the one that built"):
        Predictor.load(own_index).predict("A text.")


def test_a_folder_that_is_not_an_index_is_left_alone(index, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(OutputError, match="not an index"):
            Predictor.load(index).save(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_full_disk_leaves_the_old_index(own_index, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, predictor = size(own_index), Predictor.load(own_index).add([EXTRA])
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutputError, match="No space"):
        predictor.save(own_index)
    assert size(own_index) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_while_saving_leaves_the_old_index_and_no_lock(own_index, labelled):
    script = (
        "import os, sys, kprag; os.fsync = lambda _: os.kill(os.getpid(), 9);"
        "kprag.Predictor.load(sys.argv[1]).remove(sys.argv[2]).save(sys.argv[1])"
    )
    command = [sys.executable, "-c", script, own_index, labelled[0].id]
    before = size(own_index)
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert size(own_index) == before
    Predictor.load(own_index).add([EXTRA]).save(own_index)
    assert size(own_index) == before + 1


def test_a_second_writer_cannot_undo_the_first(own_index):
    first, second = Predictor.load(own_index), Predictor.load(own_index)
    first.add([EXTRA]).save(own_index)
    with pytest.raises(OutputError, match="changed by another program"):
        second.save(own_index)
    first.save(own_index)
    assert EXTRA in list(Predictor.load(own_index).model.index)
