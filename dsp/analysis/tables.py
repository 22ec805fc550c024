"""Reports as tables for people to read: each function gives a header and rows."""

from collections import Counter
from collections.abc import Sequence

from taptone.dsp.analysis.report import Report, StrikeReport
from taptone.dsp.descriptors.catalogue import all_descriptors
from taptone.dsp.strikes.descriptors import IMPACT_DESCRIPTORS
from taptone.dsp.verdict import SILENCE, Verdict

Table = tuple[list[str], list[list[object]]]


def headline(report: Report) -> str:
    place = f", in {report.room}" if report.room else ""
    facts = f"{report.duration_s:.2f} s, {report.sample_rate} Hz{place}"
    return f"{report.file} ({facts}): {_verdict(report.category)}"


def descriptor_table(report: Report) -> Table:
    declared, readings = all_descriptors(), report.descriptors
    rows: list[list[object]] = [
        [declared[key].label, value, readings.reasons.get(key) or report.calibration.unit_of(declared[key])]
        for key, value in readings.values.items()
    ]
    return ["Descriptor", "Value", "Unit"], rows


def strike_table(strikes: Sequence[StrikeReport]) -> Table:
    header = ["Strike (s)", "Material", *(_heading(each.label, each.unit) for each in IMPACT_DESCRIPTORS)]
    rows: list[list[object]] = [
        [
            f"{strike.time_s:.3f}",
            _verdict(strike.material),
            *(strike.descriptors.values.get(each.key) for each in IMPACT_DESCRIPTORS),
            strike.modes[0].frequency_hz if strike.modes else None,
        ]
        for strike in strikes
    ]
    return [*header, "Main mode (Hz)"], rows


def overview_table(reports: Sequence[Report], keys: Sequence[str]) -> Table:
    declared = all_descriptors()
    shown = [declared[key] for key in keys if key in declared]
    headings = [_heading(each.label, reports[0].calibration.unit_of(each)) for each in shown]
    rows: list[list[object]] = [
        [
            report.file,
            report.duration_s,
            _verdict(report.category),
            _strike_counts(report.impacts),
            *(report.descriptors.values[each.key] for each in shown),
        ]
        for report in reports
    ]
    return ["File", "Length (s)", "Category", "Strikes", *headings], rows


def _heading(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def _verdict(verdict: Verdict) -> str:
    if verdict.label in verdict.probabilities:
        return f"{verdict.label} {100 * verdict.probabilities[verdict.label]:.0f} %"
    return verdict.label if verdict.label == SILENCE else f"{verdict.label} ({verdict.best}?)"


def _strike_counts(strikes: Sequence[StrikeReport]) -> str | None:
    counts = Counter(strike.material.label for strike in strikes)
    return ", ".join(f"{count} {label}" for label, count in counts.most_common()) or None
