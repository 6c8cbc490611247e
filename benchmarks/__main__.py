"""Time every verb and public function: python -m benchmarks [SYSTEM ...] [--scales 1 10]."""

import argparse
import pkgutil
import subprocess
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import cases
from benchmarks.case import measure


def main() -> None:
    systems = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=systems)
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    arguments = parser.parse_args()
    print("| system | case | " + " | ".join(f"× {scale}" for scale in arguments.scales) + " |")
    print("|---" * (2 + len(arguments.scales)) + "|")
    for system in arguments.systems:
        rows: dict[int, list[str]] = {}
        for scale in arguments.scales:
            with tempfile.TemporaryDirectory() as work:
                for index, case in enumerate(import_module(f"benchmarks.cases.{system}").cases(Path(work), scale)):
                    try:
                        seconds, peak = measure(case)
                    except subprocess.CalledProcessError as error:
                        raise SystemExit(f"{system}: {case.name} failed:\n{error.output}") from error
                    rows.setdefault(index, [system, case.name]).append(f"{seconds:.3g} s, {peak / 1e6:.0f} MB")
        for row in rows.values():
            print(f"| {' | '.join(row)} |", flush=True)


main()
