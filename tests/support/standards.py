"""Calibrated test signals, and the descriptors' results beside the standards' reference values."""

import csv
from dataclasses import dataclass

import numpy as np

from taptone.dsp.descriptors.analyzer import Block, Context
from taptone.dsp.descriptors.bank import DescriptorBank
from taptone.dsp.descriptors.calibration import REFERENCE_PRESSURE_PA, Calibration
from taptone.dsp.descriptors.hearing.time_varying import TimeVaryingLoudness
from taptone.dsp.descriptors.hearing.zwicker import stationary_loudness
from taptone.dsp.files.sounds import read_sound

RATE = 48_000
ISO_PA_PER_UNIT = 2.828427
DIN_PA_PER_UNIT = 0.564


def times(duration_s=1.0, rate=RATE):
    return np.arange(round(duration_s * rate)) / rate


def at_level(signal, level_db):
    """The signal in pascals."""
    return signal * REFERENCE_PRESSURE_PA * 10 ** (level_db / 20) / np.sqrt(np.mean(signal**2))


def tone(frequency_hz, level_db=60, duration_s=1.0, modulation_hz=0, depth=1.0):
    phase = 2 * np.pi * times(duration_s)
    return at_level((1 + depth * np.cos(modulation_hz * phase)) * np.sin(frequency_hz * phase), level_db)


def noise(level_db=60, duration_s=1.0):
    return at_level(np.random.default_rng(0).standard_normal(round(duration_s * RATE)), level_db)


def measure(signal, *keys, pa_per_unit=1.0, field="free"):
    """The series and the summary values of mono sound at 48 kHz."""
    bank = DescriptorBank(keys or None, Calibration(pa_per_unit, field))
    series = bank.process(signal) | bank.flush()
    values = bank.summary().values
    assert bank.take_messages() == []
    return series, values


def value(signal, key, **calibration):
    return measure(signal, key, **calibration)[1][key]


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def columns(path):
    return np.loadtxt(path, delimiter=",", skiprows=1).T


@dataclass
class LoudnessCase:
    """`outside` counts the points of the pattern, or of the curve over time, beyond the tolerance."""

    signal: str
    description: str
    expected: float
    measured: float
    outside: int
    points: int
    expected_n5: float | None = None
    measured_n5: float | None = None


def stationary_cases(folder):
    calibration = Calibration(ISO_PA_PER_UNIT)
    for row in rows(folder / "iso532_1/expected_stationary.csv"):
        if row["file"].endswith(".csv"):
            powers = 10 ** (columns(folder / row["file"])[1] / 10) / calibration.gain**2
            (total,), _ = stationary_loudness(powers[None], calibration)
        else:
            sound = read_sound(folder / row["file"]).mono()
            powers = Block(sound, Context(calibration)).shared(TimeVaryingLoudness).band_powers.mean(axis=0)
            total = value(sound, "loudness_stationary_sone", pa_per_unit=ISO_PA_PER_UNIT)
        _, (specific,) = stationary_loudness(powers[None], calibration)
        _, _, lowest, highest = columns(folder / f"iso532_1/signal_{row['signal']:0>2}_specific_loudness.csv")
        outside = np.count_nonzero((specific < lowest) | (specific > highest))
        yield LoudnessCase(
            row["signal"], row["description"], float(row["N_sone"]), total, outside, len(specific)
        )


def time_varying_cases(folder):
    keys = "loudness_sone", "loudness_max_sone", "loudness_n5_sone"
    for row in rows(folder / "iso532_1/expected_time_varying.csv"):
        series, values = measure(read_sound(folder / row["file"]).mono(), *keys, pa_per_unit=ISO_PA_PER_UNIT)
        times_s, curve, lowest, highest, *_ = columns(
            folder / row["file"].replace(".wav", "_loudness_vs_time.csv")
        )
        ours = np.interp(times_s, series["loudness_sone"].times_s, series["loudness_sone"].values)
        yield LoudnessCase(
            row["signal"],
            row["description"],
            float(row["Nmax_sone"]),
            values["loudness_max_sone"],
            np.count_nonzero((ours < lowest) | (ours > highest)),
            len(ours),
            np.percentile(curve, 95),
            values["loudness_n5_sone"],
        )


def sharpness_errors(folder):
    """Each DIN 45692 signal's error, as a share of its tolerance."""
    errors = {}
    for row in rows(folder / "din45692/expected.csv"):
        acum = value(read_sound(folder / row["file"]).mono(), "sharpness_acum", pa_per_unit=DIN_PA_PER_UNIT)
        errors[row["file"]] = (acum - float(row["S_acum"])) / float(row["tolerance_acum"])
    return errors


def our_roughness(signal):
    return value(signal, "roughness_asper")


def roughness_errors(folder, model=our_roughness):
    """For each published set of curves, the error in asper at its points from 10 to 400 Hz."""
    errors = {}
    for row in rows(folder / "roughness/am_tone_curves.csv"):
        if 10 <= float(row["modulation_hz"]) <= 400:
            signal = tone(float(row["carrier_hz"]), duration_s=0.3, modulation_hz=float(row["modulation_hz"]))
            errors.setdefault(row["reference"], []).append(model(signal) - float(row["roughness_asper"]))
    return {reference: np.array(each) for reference, each in errors.items()}
