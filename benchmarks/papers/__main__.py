"""Repeats the experiments of both papers on a labelled folder, and prints their mAP as Markdown tables.

LABELLED holds either a subfolder for each group of pictures that belong together, or `catalog`, `queries` and
`truth.json` as `benchmarks.accuracy` makes them. TRAINING holds other photographs, from which the baselines learn.
"""

import argparse
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks.papers import multicue, sparse_coding
from benchmarks.papers.study import Study, Table

EXPERIMENTS = {
    "descriptors": multicue.descriptors,
    "distances": multicue.distances,
    "a": multicue.sift_weights,
    "roots": sparse_coding.roots,
    "coders": sparse_coding.coders,
    "sizes": sparse_coding.sizes,
    "w": sparse_coding.global_weights,
    "stages": sparse_coding.stages,
    "cues": sparse_coding.added_cues,
}


def markdown(name: str, table: Table) -> str:
    columns = list(next(iter(table.values())))
    lines = [[name, *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(f"{values[column]:.3f}" for column in columns)] for row, values in table.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", metavar="LABELLED", type=Path)
    parser.add_argument("training", metavar="TRAINING", type=Path)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        study = Study.read(arguments.labelled, arguments.training, arguments.seed)
        for name in arguments.only:
            print(markdown(name, EXPERIMENTS[name](study)), flush=True)


if __name__ == "__main__":
    main()
