import pytest

from hw.errors import UserError
from hw.tables import number, read_table


@pytest.mark.parametrize(
    "text",
    [
        "time,label\n0.5,a b\n",
        "\ufeffLABEL;Time;note\r\n\r\na b;0,5;x\r\n;;\r\n",
        "Monday, first run\n\ntime\tlabel\n0.5\ta b\n",
        'time, label,\n"0,5", "a b",\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
    assert [(number(row["time"], path), row["label"]) for row in read_table(path, ["time", "label"])] == [(0.5, "a b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header"),
        (b"time,label\n", "no rows"),
        (b"time,label\n0,5,a\n", "more cells"),
        (b"time,label\n1,\n", "no label"),
        (b"time,label,Time\n1,a,2\n", "two columns"),
        (b"time,label\n1,\xe9\n", "UTF-8"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, content, message):
    (path := tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_table(path, ["time", "label"])
