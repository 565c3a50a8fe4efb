"""Print a Markdown table of hopfield's speed beside its peers', measured in one run."""

import argparse
import importlib
import pkgutil
import platform
from importlib import metadata
from pathlib import Path

import threadpoolctl
from llvmlite.binding import get_host_cpu_name

from benchmarks import groups
from hopfield.kernels.threads import thread_count

PACKAGES = [
    "hopfield",
    "numpy",
    "scipy",
    "numba",
    "faiss-cpu",
    "torch",
    "scikit-learn",
    "dask",
    "dwave-samplers",
    "openjij",
    "simulated-bifurcation",
    "hopfieldnetwork",
]


def describe_machine() -> str:
    installed = {package.name.lower(): package.version for package in metadata.distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in PACKAGES if name in installed)
    blas = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture')})"
        for pool in threadpoolctl.threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"Processor {get_host_cpu_name()}, {thread_count()} threads; "
        f"Python {platform.python_version()}, {versions}; BLAS {', '.join(sorted(blas))}"
    )


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(groups.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    parser.add_argument("--only", default="", help="just the rows whose name holds this text")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    for name in options.groups or names:
        print(f"\n## {name}\n\n| Work | hopfield | Peer | Peer's time | Ratio |\n{'|---' * 5}|")
        for row in importlib.import_module(f"benchmarks.groups.{name}").rows(options.data):
            if options.only in row.work:
                print("|", " | ".join(row.measure()), "|", flush=True)
    print(f"\n{describe_machine()}")
    if len({pool.get("architecture") for pool in threadpoolctl.threadpool_info()} - {None}) > 1:
        print("The BLAS kernels differ, which may slow a peer: set OPENBLAS_CORETYPE to the best.")


if __name__ == "__main__":
    main()
