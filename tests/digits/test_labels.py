import pytest

from digits.labels import State, activations, labels_by_file, read_labels, reported_once
from hw.errors import UserError

A, B, C = State("12345", "123456789"), State("12345", "987654321"), State("54321", "192837465")


@pytest.mark.parametrize(
    ("reported", "right"),
    [
        ([A, B, C], [True, True, True]),
        ([A, State("11111", A.grid), C], [True, False, True]),
        ([A, B, A, C], [False, True, True]),
        ([C, A, B], [True, True, False]),
        ([], [False, False, False]),
    ],
)
def test_a_state_counts_when_reported_once_and_in_turn(reported, right):
    assert reported_once([A, B, C], reported) == right


def test_a_label_without_a_grid_scores_the_password():
    assert State("54321", "").met_by(C)
    assert not State("", "").met_by(State("", C.grid))
    assert reported_once([A, State("54321", "")], [A, C]) == [True, True]


def test_activations_need_five_in_a_row():
    assert activations([True] * 4 + [False] + [True] * 14) == 2


def test_labels_find_their_files(tmp_path):
    text = "\ufeffBoards\n\nFile;Password;Grid\nframes\\a.png;12345;123 456 789\nb.png;None;\nc.png;12345.0;\n"
    (path := tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    files = [tmp_path / "frames" / name for name in ("a.png", "b.png", "d.png")]
    assert labels_by_file(path, files, [file.name for file in files]) == [[A], [State("", "")], []]
    with pytest.raises(UserError, match="labels none"):
        labels_by_file(path, files[2:], ["d.png"])


@pytest.mark.parametrize("row", ["1234,123456789", "12345,1.23E+08", "1234x,", "１２３４５,"])
def test_a_malformed_label_is_named(tmp_path, row):
    (path := tmp_path / "labels.csv").write_text(f"password,grid\n{row}\n", encoding="utf-8")
    with pytest.raises(UserError, match="digits or none"):
        read_labels(path)
