import gzip
import hashlib
import http.server
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from hw.errors import UserError
from rawsense.data.base import fetch, fingerprint, list_classes
from rawsense.data.images import IMAGE_SUFFIXES, IdxSet, ImageFolder, Mnist5k, read_idx, read_image


def test_embedded_digits_are_balanced_and_disjoint():
    data = Mnist5k().load()
    parts = (data.train, data.validation, data.test)
    assert [set(np.bincount(part.y)) for part in parts] == [{350}, {50}, {100}]
    assert len({picture.tobytes() for part in parts for picture in part.x}) == 5000


def test_real_mnist(real_data):
    real_data("mnist")
    data = IdxSet(folder="mnist", url="", md5=[""] * 4).load()
    assert (len(data.train), len(data.validation), len(data.test)) == (55_000, 5000, 10_000)
    assert (list(data.train.y[:5]), list(data.test.y[:5])) == ([5, 0, 4, 1, 9], [7, 2, 1, 0, 4])
    assert data.train.x.mean() / 255 == pytest.approx(0.1307, abs=2e-4)


@pytest.mark.parametrize("content", [b"", b"\0\0\x08\x03\0\0\0\x02\0\0\0\x02\0\0\0\x02abc", b"<html>not found</html>"])
def test_damaged_idx(tmp_path, content):
    (tmp_path / "x.gz").write_bytes(gzip.compress(content))
    with pytest.raises(UserError, match="IDX"):
        read_idx(tmp_path / "x.gz", 3)


def test_downloads_are_checked_and_made_once(tmp_path, monkeypatch):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"data")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, checksum = f"http://127.0.0.1:{server.server_port}/a", f"md5:{hashlib.md5(b'data').hexdigest()}"
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(lambda _: fetch(tmp_path, "a", url, checksum).read_bytes(), range(4))) == {b"data"}
        assert len(requests) == 1
        with pytest.raises(UserError, match="checksum was wrong.*put it in"):
            fetch(tmp_path, "b", url, "md5:" + "0" * 32)
        server.shutdown()
    assert not (tmp_path / "b").exists()


def make_classes(root, names=("cat", "狗"), count=10):
    for number, name in enumerate(names):
        (root / name).mkdir(parents=True)
        for index in range(count):
            Image.new("RGB", (40 + index, 20), (200 * number + 50,) * 3).save(root / name / f"{index}.PNG")


def test_image_folder_takes_any_size_and_reports_what_it_leaves(tmp_path):
    make_classes(tmp_path)
    (tmp_path / "cat" / "notes.txt").touch()
    (tmp_path / "cat" / ".DS_Store").touch()
    data = ImageFolder(path=tmp_path, size=16).load()
    assert data.classes == ["cat", "狗"] and [len(part) for part in (data.train, data.validation, data.test)] == [
        14,
        2,
        4,
    ]
    np.testing.assert_array_equal(data.train.x[:, 8, 8], 200 * data.train.y + 50)
    assert not data.train.x[:, 0].any() and "1 file(s)" in data.notes[0]


def test_a_given_split_is_kept(tmp_path):
    make_classes(tmp_path / "Train")
    make_classes(tmp_path / "test", count=2)
    found = list_classes(tmp_path, IMAGE_SUFFIXES)
    assert [part == 2 for part in found.parts] == [path.parts[-3] == "test" for path in found.paths]


def test_bad_folders(tmp_path):
    make_classes(tmp_path, count=2)
    with pytest.raises(UserError, match="too few"):
        ImageFolder(path=tmp_path).load()
    (tmp_path / "cat" / "9.png").write_bytes(b"\x89PNG")
    with pytest.raises(UserError, match="9.png is not a readable"):
        ImageFolder(path=tmp_path).load()
    (tmp_path / "empty").mkdir()
    with pytest.raises(UserError, match="empty holds no file"):
        ImageFolder(path=tmp_path).load()


def test_sixteen_bits_and_transparency_keep_the_drawing(tmp_path):
    Image.fromarray(np.uint16([[0, 1000, 4000]])).save(tmp_path / "deep.png")
    Image.fromarray(np.uint8([[[0, 0, 0, 255], [0, 0, 0, 0]]])).save(tmp_path / "clear.png")
    assert np.asarray(read_image(tmp_path / "deep.png")).tolist() == [[0, 64, 255]]
    assert np.asarray(read_image(tmp_path / "clear.png").convert("L")).tolist() == [[0, 255]]


def test_fingerprint_follows_content_not_place(tmp_path):
    for name in "ab":
        make_classes(tmp_path / name)
    first, second = (sorted((tmp_path / name).glob("*/*")) for name in "ab")
    assert fingerprint(first) == fingerprint(second)
    second[0].write_bytes(second[-1].read_bytes())
    assert fingerprint(first) != fingerprint(second)
