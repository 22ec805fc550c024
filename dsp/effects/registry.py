"""The effects that can be chosen by name: Taptone's own, and those of other installed packages."""

from typing import Any

from taptone.dsp.effects.effect import AnyEffect, Effect
from taptone.dsp.plugins import Plugins, load_plugins

ENTRY_POINT_GROUP = "taptone.effects"
BUILT_IN = {
    "room": "taptone.dsp.effects.room:RoomEffect",
    "equaliser": "taptone.dsp.effects.equaliser:Equaliser",
    "volume": "taptone.dsp.effects.volume:Volume",
    "limiter": "taptone.dsp.effects.limiter:Limiter",
}


def available_effects() -> Plugins[AnyEffect]:
    """Every effect class, by name. Each can be built with no arguments."""
    base_class: Any = Effect
    return load_plugins(ENTRY_POINT_GROUP, base_class, BUILT_IN)


def effect_plugins() -> Plugins[AnyEffect]:
    """The effects of other packages. The built-in ones have places of their own in the signal flow."""
    found = available_effects()
    return Plugins(
        {name: found.classes[name] for name in found.classes if name not in BUILT_IN}, found.problems
    )
