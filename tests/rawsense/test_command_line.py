import math
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from hw.errors import UserError
from rawsense.entry.catalog import options
from rawsense.entry.cli import dispatch
from rawsense.entry.completion import suggestions
from rawsense.entry.compose import Composer
from rawsense.entry.planning import choose_table
from rawsense.jobs.job import Job
from rawsense.settings import flatten

EXAMPLE = Path(__file__).parents[1] / "example"


def test_help_lists_every_group_without_heavy_imports():
    code = "import sys; from rawsense.entry.cli import dispatch; dispatch(['--help']); print(sorted(sys.modules))"
    text = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert all(name in text for name in ("spc/motion", "mnist_5k", "disk_sim", "spc/speed"))
    assert not any(f"'{name}'" in text for name in ("tensorflow", "numpy", "hydra"))


def test_no_config_or_report_imports_tensorflow(paper_run):
    code = f"""
import pkgutil, re, sys
from rawsense.entry.cli import dispatch
from rawsense.entry.catalog import PACKAGED
for path in PACKAGED.rglob("*.yaml"):
    for target in re.findall(r"_target_: ([\\w.]+)", path.read_text(encoding="utf-8")):
        pkgutil.resolve_name(target)
dispatch(["report", {f"run={paper_run}"!r}])
assert not {{"tensorflow", "keras"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("trian", "Did you mean train?"),
        ("train model=spc/papre", "Did you mean spc/paper?"),
        ("train dataset=MNIST", "Did you mean mnist?"),
        ("train model.kernel=5", "Did you mean model.kernels?"),
        ("train sede=1", "Did you mean seed?"),
        ("train hardware.placement.mirors=5", "Did you mean hardware.placement.mirrors?"),
        ("train model.kernels=0", "model.kernels=0 is not valid"),
        ("train model.kernels=many", "valid integer"),
        ("train model.kernels=5,10", "Add -m"),
        ("train -m model.kernels=5,-1", "model.kernels=-1"),
        ("train trainer.learning_rate=nan", "finite"),
        ("train trainer.epochs=[1", "Cannot read"),
        ("train hardware.settling=1", "at least 4 samples"),
        ("train dataset=image_folder", "Set dataset.path="),
        ("train dataset=single_pixel_readings", "cannot learn from dataset=single_pixel_readings"),
        ("train hardware=none", "cannot run on hardware=none"),
        ("train hydra/launcher=joblib", "Add -m"),
        ("train -m hydra/launcher=jobilb", "Did you mean joblib?"),
        ("train duration=1", "has no key duration"),
        ("train --epochs 3", "KEY=VALUE"),
        ("eval", "needs run="),
        ("eval run=nowhere", "no results.h5"),
        ("reproduce table=spc/sped", "Did you mean spc/speed?"),
        ("reproduce table=spc/speed table.kernel=5", "Did you mean table.kernels?"),
        ("reproduce table=spc/motion model=spc/tuned", "sets model itself"),
    ],
)
def test_mistakes_are_refused_before_any_work(tmp_path, words, message):
    with pytest.raises(UserError) as caught:
        dispatch([*words.split(), f"out={tmp_path / 'out'}"])
    assert message in str(caught.value)
    assert not (tmp_path / "out").exists()


def test_a_mistake_is_one_line_and_a_failing_exit(cli):
    assert cli("train", "model.kernel=3", ok=False).stderr.count("\n") == 1


@pytest.mark.parametrize("model", options("model", None))
def test_every_model_can_be_extended_and_refuses_nonsense_in_every_key(model, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "mine.yaml").write_text(f"defaults: [{model}, _self_]")
    with Composer(tmp_path) as composer:
        config = composer.job("train", {"model": "mine"})
    run = Job(config, Path()).to_run()
    run.system.check("train", run)
    for key, value in flatten({group: config[group] for group in ("model", "dataset", "hardware")}):
        if type(value) not in (int, float, bool) or ".cpu." in key:
            continue
        *parents, last = key.split(".")
        section = config
        for parent in parents:
            section = section[parent]
        for nonsense in (math.nan, math.inf, [[]]):
            section[last] = nonsense
            with pytest.raises(UserError, match=last):
                Job(config, Path()).to_run()
        section[last] = value


@pytest.mark.parametrize("name", options("table", None))
def test_every_table_has_cells(name):
    with Composer(None) as composer:
        _, table, given = choose_table(composer, {"table": name})
    assert any(cell.train for cell in table.cells(given))


def test_a_tables_axes_take_job_keys():
    with Composer(None) as composer:
        _, table, given = choose_table(
            composer, {"table": "spc/speed", "model.kernels": "5,7", "seed": "1", "dataset": "mnist"}
        )
    assert (table.kernels, table.seeds, given) == ([5, 7], [1], {"dataset": "mnist"})


@pytest.mark.parametrize("path", ["a b/c=d", "数据 (1)", "~/x", "1e3", "a,b", "${x}#"])
def test_paths_stay_as_typed(capsys, path):
    dispatch(["train", "dataset=image_folder", f"dataset.path={path}", f"out={path}", "--cfg", "job"])
    config = yaml.safe_load(capsys.readouterr().out)
    assert config["out"] == config["dataset"]["path"] == str(Path(path).expanduser().absolute())


def test_a_users_configs_extend_ours(tmp_path, capsys):
    folder = tmp_path / "my conf=配置"
    for name, text in {
        "model/mine.yaml": "defaults: [spc/tuned, _self_]\nkernels: 7\n",
        "experiment/fast.yaml": "# @package _global_\ndefaults:\n  - override /dataset: mnist\ntrainer: {epochs: 2}\n",
    }.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    dispatch(["train", "model=mine", "--config-dir", str(folder), "+experiment=fast", "--cfg", "job"])
    config = dict(flatten(yaml.safe_load(capsys.readouterr().out)))
    keys = ("model._target_", "model.kernels", "dataset.name", "trainer.epochs", "hardware.name")
    assert [config[key] for key in keys] == ["spc.still.Tuned", 7, "mnist", 2, "disk_sim"]
    (folder / "dataset").mkdir()
    (folder / "dataset" / "mnist.yaml").touch()
    with pytest.raises(UserError, match="Rename"):
        dispatch(["train", "--config-dir", str(folder)])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rawsense tr", ["train "]),
        ("rawsense train mod", ["model="]),
        ("rawsense train model=spc/m", ["spc/motion "]),
        ("rawsense train model=spc/motion model.pic", ["model.pictures="]),
        (f"rawsense train --config-dir {EXAMPLE} model=li", ["linear "]),
    ],
)
def test_completion(line, expected):
    assert suggestions(line) == expected
