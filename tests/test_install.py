import csv
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job_outside_the_checkout(tmp_path, source):
    """The new environment borrows this one's dependencies, so that nothing is downloaded."""
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    origin = f"git+{ROOT.as_uri()}" if source == "git" else ROOT
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "-w", tmp_path, origin], check=True
    )
    venv.create(home := tmp_path / "env")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = Path(paths["scripts"], Path(sys.executable).name)
    subprocess.run(
        [*pip, "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")], check=True
    )
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.run(
        [python, "-c", "import spc; print(spc.__file__)"], cwd=tmp_path, capture_output=True, text=True
    )
    assert where.stdout.startswith(str(home))
    words = ["table=spc/speed", "model.kernels=15", "hardware.speed=1.364", "table.objects=50", "trainer.epochs=5"]
    subprocess.run([Path(paths["scripts"], "rawsense"), "reproduce", *words], cwd=tmp_path, check=True)
    with next(tmp_path.glob("outputs/*/table.csv")).open() as file:
        assert float(next(csv.DictReader(file))["window_accuracy"]) > 0.3
