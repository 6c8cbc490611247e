"""Folders, lists and published sets of sound files, and their splits."""

import numpy as np
import pytest
import soundfile

from hw.errors import UserError
from lofar.analysis import Analysis
from lofar.corpus import LEAK, Splitting
from lofar.datasets import SHIPSEAR_CLASSES, AudioFolder, DeepShip, ShipsEar, read_manifest
from lofar.examples import load

SHORT = Analysis(seconds=0.5)


def write(root, *names, seconds=1.0, level=0.1):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(root / name, np.random.default_rng(0).normal(0, level, int(seconds * 2560)), 2560)


def loaded(dataset):
    corpus = dataset.corpus()
    data = load(corpus, dataset.splitting(), SHORT, 0.25)
    return data, [set(corpus.vessels[split.recordings]) for split in (data.train, data.validation, data.test)]


@pytest.fixture
def fleet(tmp_path):
    write(tmp_path, *(f"{kind}/ship{ship}/{take}.wav" for kind in "xy" for ship in range(5) for take in range(2)))
    return tmp_path


def test_vessels_stay_together_and_the_leaky_split_says_so(fleet):
    data, vessels = loaded(AudioFolder(path=fleet))
    assert list(map(len, vessels)) == [6, 2, 2] and len(set.union(*vessels)) == 10
    assert "The split is by vessel." in data.notes
    data, vessels = loaded(AudioFolder(path=fleet, split=Splitting(by="segment")))
    assert vessels[0] & vessels[2] and LEAK in data.notes


def test_folds_test_each_vessel_once(fleet):
    folds = [loaded(AudioFolder(path=fleet, split=Splitting(folds=4, fold=fold)))[1] for fold in range(4)]
    assert all(sum(map(len, parts)) == 10 for parts in folds)
    assert sum(len(parts[2]) for parts in folds) == len(set.union(*(parts[2] for parts in folds))) == 10
    with pytest.raises(UserError, match="there are 10"):
        loaded(AudioFolder(path=fleet, split=Splitting(folds=11)))


def test_nothing_drops_out_unreported(fleet):
    write(fleet, "x/silent.flac", level=0)
    write(fleet, "x/click.wav", "stray.wav", seconds=0.1)
    write(fleet, "y/brief.wav", seconds=0.3)
    (fleet / "x/song.mp3").touch()
    (fleet / "whales").mkdir()
    notes = " ".join(loaded(AudioFolder(path=fleet))[0].notes)
    assert all(name in notes for name in ("silent.flac", "click.wav", "stray.wav", "brief.wav", "song.mp3", "whales"))
    (fleet / "y/broken.wav").write_text("not sound")
    with pytest.raises(UserError, match="broken.wav"):
        loaded(AudioFolder(path=fleet))


def test_too_few_recordings_are_refused(tmp_path):
    write(tmp_path, "x/1.wav", "y/1.wav")
    with pytest.raises(UserError, match="three vessels"):
        loaded(AudioFolder(path=tmp_path))


def test_a_given_test_folder_is_kept(tmp_path):
    write(tmp_path, *(f"Train/{kind}/{take}.wav" for kind in "xy" for take in range(3)), "test/x/t.wav", "test/y/t.wav")
    data, _ = loaded(dataset := AudioFolder(path=tmp_path))
    assert {dataset.corpus().names[row] for row in data.test.recordings} == {"x/t.wav", "y/t.wav"}


def test_a_list_as_a_spreadsheet_saves_it(tmp_path):
    write(tmp_path, "a/1.wav", "a/2.wav", "3.wav")
    table = tmp_path / "list.csv"
    table.write_text(
        "\ufeffMy ships\r\nLabel;Path;Group\r\nTug;a\\1.wav;Sea  Queen\r\ntug;a/2.wav;SEA QUEEN\r\nb;3.wav;", "utf-8"
    )
    found = [(entry.path.name, entry.label, entry.vessel) for entry in read_manifest(table)]
    assert found == [("1.wav", "Tug", "sea queen"), ("2.wav", "Tug", "sea queen"), ("3.wav", "b", "")]
    for rows, cause in (("4.wav,x", "not a file"), ("3.wav,x\na/../3.wav,y", "twice")):
        table.write_text("path,label\n" + rows)
        with pytest.raises(UserError, match=cause):
            read_manifest(table)


def test_deepships_vessels_match_the_published_list(real_data):
    root = real_data("deepship")
    found = DeepShip(path=root).catalogue()
    assert set(found.entries) == set(read_manifest(root / "recordings.csv"))
    assert "Cargo, Tug" in found.notes[0]


def test_deepships_full_layout(tmp_path):
    write(tmp_path, "Tug/20171105a-2/052000.wav", "Tug/20171104-1/1.wav", "Cargo/20170101-1/010101.wav")
    (tmp_path / "Tug/tug-metafile").write_text(
        "1,52,QUEEN ,20171104,200959,1,1-2,\n2,52,RAVEN,20171105,052000,9,1-2,\n"
    )
    assert [entry.vessel for entry in DeepShip(path=tmp_path).catalogue().entries] == ["", "queen", "raven"]


def test_shipsear(tmp_path):
    assert [len(numbers) for numbers in SHIPSEAR_CLASSES.values()] == [17, 19, 30, 12, 12]
    write(tmp_path, "11__10_07_13_minhoUno_Entra.wav", "36__19_07_13_MinoUno_Sale.wav", "93__A__Draga_1.wav", "x.wav")
    corpus = ShipsEar(path=tmp_path).corpus()
    assert corpus.classes == ["A", "C"] and corpus.labels.tolist() == [1, 1, 0]
    assert corpus.vessels[0] == corpus.vessels[1] and "E 0 of 12" in corpus.notes[0] and "x.wav" in corpus.notes[1]
