"""Runs the experiments of docs/amedias.md, and prints their tables in Markdown."""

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
    name: str
    workload: str
    engines: Engines
    # Params, as `k=v` with spaces between: those of all rows, and those of each.
    common: str
    rows: list[str]


EXPERIMENTS = [
    Experiment(
        "H1",
        "primitive",
        ORDERS,
        "profiles=5000 profile_distribution=PD4",
        [f"event_distribution=ED{number}" for number in range(1, 6)],
    ),
    Experiment(
        "H2",
        "primitive",
        ORDERS,
        "",
        [
            "profile_distribution=PD0 profiles=5000",
            "profile_distribution=PD4 profiles=5000",
            "profile_distribution=PD4 profiles=10000",
            "profile_distribution=PD4 profiles=10000 events=20000",
            "profile_distribution=PD4 profiles=55000",
        ],
    ),
    Experiment(
        "H3",
        "primitive",
        ORDERS,
        "profiles=5000 profile_distribution=PD4",
        [f"wildcards={percent}" for percent in [1, 5, 10]],
    ),
    Experiment(
        "H4",
        "composite",
        METHODS,
        "",
        ["groups=1", "groups=100", "groups=1000", "groups=100 matches=all"],
    ),
    Experiment(
        "H5",
        "composite",
        METHODS,
        "",
        [f"profiles={count}" for count in [1250, 2500, 5000, 15000]],
    ),
    Experiment(
        "H6",
        "composite",
        METHODS,
        "",
        [
            f"cardinality={cardinality} matches={matches}"
            for matches in ["first", "all"]
            for cardinality in ["n:1", "1:n"]
        ],
    ),
    Experiment(
        "H7",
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
    Experiment(
        "values",
        "primitive",
        SEARCHES,
        "profiles=500 attributes=1 domain=100",
        [
            "profile_distribution=PD0 event_distribution=ED0",
            "profile_distribution=peak_high event_distribution=peak_high",
            "profile_distribution=PD3 event_distribution=peak_high",
        ],
    ),
    Experiment(
        "changing",
        "changing",
        ADAPTIVE_ORDER,
        "profiles=1000",
        ["remove=false", "remove=true"],
    ),
    Experiment(
        "changing-composite",
        "changing-composite",
        ADAPTIVE_METHOD,
        "",
        ["matches=first", "matches=all"],
    ),
]


def measure(
    experiment: Experiment, params: str, arguments: argparse.Namespace
) -> list[Cell]:
    """Gives a cell for each engine. A result set that is already there is read again."""
    settings = sorted(f"{experiment.common} {params}".split())
    folder: Path = arguments.out / "-".join([experiment.workload, *settings]).replace(
        ":", "_"
    )
    summary = folder / "summary.csv"
    if not summary.exists():
        workload = ROOT / f"workloads/amedias/{experiment.workload}.toml"
        command = [arguments.cepbench, "run", workload, "--no-pace", "--out", folder]
        command += [f"--runs={arguments.runs}"]
        command += [f"--set={setting}" for setting in settings]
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


def print_table(experiment: Experiment, arguments: argparse.Namespace) -> None:
    titles = list(experiment.engines)
    compared = " / ".join(titles[:2])
    heads = ["params", "results", *(f"steps, {title}" for title in titles)]
    heads += [f"fuel per event, {compared}", "steps ratio", "fuel ratio", "cpu ratio"]
    print(f"\n{experiment.name}: `amedias/{experiment.workload}` {experiment.common}\n")
    print_row(heads)
    print_row(["---"] * len(heads))
    for params in experiment.rows:
        cells = measure(experiment, params, arguments)
        for cell in cells:
            cell["steps"] = (
                cell["counter_filter_steps"] + cell["counter_composite_steps"]
            )
        first, second = cells[:2]
        texts = [params, f"{first['results']:,.0f}"]
        texts += [f"{cell['steps']:,.0f}" for cell in cells]
        texts += [f"{first['fuel_per_event']:,.0f} / {second['fuel_per_event']:,.0f}"]
        for metric in ["steps", "fuel_per_event", "cpu"]:
            texts.append(f"{first[metric] / second[metric]:.2f}")
        print_row(texts)


def main() -> None:
    known = {experiment.name: experiment for experiment in EXPERIMENTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"any of {', '.join(known)} (default: all)"
    )
    parser.add_argument("--cepbench", default="cepbench", help="the program to run")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each cell")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("cepbench-results/amedias"),
        help="the folder for the result sets; those already in it are not run again",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no experiment is called {unknown[0]}; use {', '.join(known)}")
    try:
        for name in arguments.names or known:
            print_table(known[name], arguments)
    except OSError as error:
        sys.exit(f"{error}; check --cepbench and --out")


if __name__ == "__main__":
    main()
