from support.effect_contract import noise, prepared
from taptone.dsp.effects.registry import available_effects, effect_plugins

PLUGIN = """
from taptone.dsp.effects.volume import Volume
class Trim(Volume): pass
class Stranger: pass
"""
ENTRY_POINTS = """
[taptone.effects]
trim = pedals:Trim
stranger = pedals:Stranger
missing = no_such_module:Effect
limiter = pedals:Trim
"""


def test_every_effect_on_offer_runs_with_no_arguments():
    found = available_effects()
    assert {"room", "equaliser", "volume", "limiter"} <= found.classes.keys()
    for effect_class in found.classes.values():
        assert prepared(effect_class()).process(noise(500)).any()


def test_an_installed_package_adds_effects_and_its_broken_ones_are_reported(tmp_path, monkeypatch):
    (tmp_path / "pedals.py").write_text(PLUGIN)
    (metadata := tmp_path / "pedals-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: pedals\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    found = effect_plugins()
    assert found.classes["trim"].__name__ == "Trim"
    assert [problem.split("'")[1] for problem in found.problems] == ["limiter", "missing", "stranger"]
    assert all("uninstall pedals" in problem for problem in found.problems)
    assert available_effects().classes["limiter"].__name__ == "Limiter"
