"""Refusing a setting that lies outside what a method can do."""

from taptone.dsp.errors import TaptoneError


def require_within(what: str, value: float, limits: tuple[float, float], unit: str = "") -> None:
    if not limits[0] <= value <= limits[1]:
        raise TaptoneError(f"{what} must be from {limits[0]:g} to {limits[1]:g}{unit}, not {value:g}.")
