"""Print the tables of docs/validation.md: python tools/validate_descriptors.py DATA [--mosqito]"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import standards


def table(header, rows):
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print()


def loudness_cells(case):
    error = f"{100 * (case.measured / case.expected - 1):+.2f} %"
    return [
        case.signal,
        case.description,
        case.expected,
        case.measured,
        error,
        f"{case.outside} of {case.points}",
    ]


def mosqito_roughness(signal):
    from mosqito.sq_metrics import roughness_dw

    return roughness_dw(signal, standards.RATE)[0].mean()


def roughness_rows(folder, models):
    for name, model in models.items():
        for reference, errors in standards.roughness_errors(folder, model).items():
            misses = np.abs(errors)
            yield [reference, name, misses.mean(), misses.max(), f"{np.sum(misses <= 0.1)} of {len(misses)}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds psychoacoustics/")
    parser.add_argument(
        "--mosqito", action="store_true", help="also run MoSQITo's roughness, for some minutes"
    )
    arguments = parser.parse_args()
    folder = arguments.data / "psychoacoustics"

    header = ["Signal", "Sound", "ISO", "Taptone", "Error", "Points outside tolerance"]
    table(header, map(loudness_cells, standards.stationary_cases(folder)))
    cases = standards.time_varying_cases(folder)
    table(
        [*header, "N5 of ISO's curve", "N5"],
        ([*loudness_cells(c), c.expected_n5, c.measured_n5] for c in cases),
    )

    errors = np.abs(list(standards.sharpness_errors(folder).values()))
    print(f"Sharpness: {np.sum(errors <= 1)} of {len(errors)} signals inside the tolerance.")
    print(f"The worst uses {errors.max():.0%} of it.")
    reference = standards.our_roughness(standards.tone(1000, modulation_hz=70))
    print(f"Roughness at the reference: {reference:.3f} asper.\n")
    models = {"Taptone": standards.our_roughness} | (
        {"MoSQITo": mosqito_roughness} if arguments.mosqito else {}
    )
    table(["Curves", "Model", "Mean error", "Largest", "Within 0.1 asper"], roughness_rows(folder, models))


if __name__ == "__main__":
    main()
