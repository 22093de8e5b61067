"""Runs the experiments of the README beside it, and prints their tables in Markdown."""

import argparse
import csv
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENGINE = ROOT / "engines/prebuilt/amedias.wasm"

# The title and the options of each engine. Ratios divide the first by the second.
Engines = dict[str, str]
# By metric.
Cell = dict[str, float]

ORDERS: Engines = {
    "natural": "order=natural,search=binary",
    "A2": "order=A2,search=binary",
}
SEARCHES: Engines = {
    search: f"search={search}"
    for search in ["binary", "V1", "V2", "V3", "natural", "adaptive"]
}
METHODS: Engines = {
    "two-step": "composite=two-step,search=binary",
    "one-step": "composite=one-step,search=binary",
}
ADAPTIVE_ORDER: Engines = ORDERS | {"adaptive": "order=adaptive,search=binary"}
ADAPTIVE_METHOD: Engines = METHODS | {"adaptive": "composite=adaptive,search=binary"}


@dataclass
class Experiment:
    workload: str
    engines: Engines
    # Params, as `k=v` with spaces between: those of all rows, and each row's changes.
    common: str
    rows: list[str]


EXPERIMENTS = {
    "order": Experiment(
        "primitive",
        ORDERS,
        "profiles=5000 profile_distribution=PD4",
        [
            *(f"event_distribution=ED{number}" for number in range(1, 6)),
            "profile_distribution=PD0",
            "profiles=10000",
            "profiles=10000 events=20000",
            "profiles=55000",
            *(f"wildcards={percent}" for percent in [1, 5, 10]),
        ],
    ),
    "search": Experiment(
        "primitive",
        SEARCHES,
        "profiles=500 attributes=1 domain=100",
        [
            "profile_distribution=PD0 event_distribution=ED0",
            "profile_distribution=peak_high event_distribution=peak_high",
            "profile_distribution=PD3 event_distribution=peak_high",
        ],
    ),
    "composite": Experiment(
        "composite",
        METHODS,
        "profiles=5000 groups=1 cardinality=n:1 matches=first",
        [
            *(f"groups={count}" for count in [1, 100, 1000]),
            "groups=100 matches=all",
            *(f"profiles={count}" for count in [1250, 2500, 15000]),
            "cardinality=1:n",
            "matches=all",
        ],
    ),
    "overlap": Experiment(
        "composite",
        METHODS,
        "cardinality=1:n matches=all",
        [
            "profiles=5000",
            "profiles=2500 primitives=2500 primitives_from=2500",
            "profiles=2500 primitives=2500",
            "profiles=0 primitives=5000",
        ],
    ),
    "changing": Experiment(
        "changing", ADAPTIVE_ORDER, "profiles=1000", ["remove=false", "remove=true"]
    ),
    "changing-composite": Experiment(
        "changing-composite", ADAPTIVE_METHOD, "", ["matches=first", "matches=all"]
    ),
}


def measure(
    experiment: Experiment, params: str, arguments: argparse.Namespace
) -> list[Cell]:
    """Gives a cell for each engine. A result set that is already there is read again."""
    values = dict(each.split("=") for each in f"{experiment.common} {params}".split())
    settings = sorted(f"{key}={value}" for key, value in values.items())
    folder: Path = arguments.out / "-".join([experiment.workload, *settings]).replace(
        ":", "_"
    )
    summary = folder / "summary.csv"
    if not summary.exists():
        workload = ROOT / f"workloads/amedias/{experiment.workload}.toml"
        command = [arguments.cepbench, "run", workload, "--no-pace", "--out", folder]
        command += ["--runs=1", *(f"--set={setting}" for setting in settings)]
        command += [f"--engine={ENGINE}:{each}" for each in experiment.engines.values()]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            sys.exit(f"the run failed; remove {folder} before you try again")

    cells: dict[str, Cell] = defaultdict(dict)
    with summary.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["status"] != "ok":
                sys.exit(f"{summary}: {row['engine']} is {row['status']}")
            cells[row["engine"]][row["metric"]] = float(row["value"])
    return [cells[f"amedias:{options}"] for options in experiment.engines.values()]


def print_row(texts: list[str]) -> None:
    print(f"| {' | '.join(texts)} |", flush=True)


def print_table(name: str, arguments: argparse.Namespace) -> None:
    experiment = EXPERIMENTS[name]
    titles = list(experiment.engines)
    compared = " / ".join(titles[:2])
    heads = ["params", "results", *titles, "steps ratio", f"fuel, {compared}"]
    heads += ["fuel ratio"]
    caption = f"`{name}`: `amedias/{experiment.workload}` {experiment.common}"
    print(f"\n{caption.strip()}\n")
    print_row(heads)
    print_row(["---"] + ["--:"] * (len(heads) - 1))
    for params in experiment.rows:
        cells = measure(experiment, params, arguments)
        steps = [
            c["counter_filter_steps"] + c["counter_composite_steps"] for c in cells
        ]
        fuel = [cell["fuel_per_event"] for cell in cells]
        texts = [params, *(f"{count:,.0f}" for count in [cells[0]["results"], *steps])]
        texts += [f"{steps[0] / steps[1]:.2f}", f"{fuel[0]:,.0f} / {fuel[1]:,.0f}"]
        texts += [f"{fuel[0] / fuel[1]:.2f}"]
        print_row(texts)


def main() -> None:
    known = ", ".join(EXPERIMENTS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {known} (default: all)")
    parser.add_argument("--cepbench", default="cepbench", help="the program to run")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("cepbench-results/amedias"),
        help="the folder for the result sets; those already in it are not run again",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in EXPERIMENTS]:
        parser.error(f"no experiment is called {unknown[0]}; use {known}")
    try:
        for name in arguments.names or EXPERIMENTS:
            print_table(name, arguments)
    except OSError as error:
        sys.exit(f"{error}; check --cepbench and --out")


if __name__ == "__main__":
    main()
