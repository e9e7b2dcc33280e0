"""Every built-in plugin passes the checks that authors are given."""

import pytest

import logocli
from logocli import testing

REGISTRY = logocli.Registry.installed()
BUILT_IN = [name for name, origin in REGISTRY.plugin_origins.items() if origin.package == "logocli"]
# Smaller networks and less work, where the defaults are meant for real photos.
QUICK = {
    "ess": {"width": 32, "rounds": 1},
    "selective-search": {"size": 120},
    "small-cnn": {"steps": 20},
    "deep": {"size": 224},
    "embedding": {"backbone": "facebook/dinov2-small", "size": 56},
    "surroundings": {"backbone": "facebook/dinov2-small"},
}


def teams():
    """Return the plugins by method, as some need each other, and then the rest one by one."""
    found = []
    for method in sorted(REGISTRY.methods.values(), key=lambda method: -method.priority):
        team = [*method.proposers, *method.features, method.classifier]
        if team not in found and set(team) <= set(BUILT_IN):
            found.append(team)
    return found + [[name] for name in BUILT_IN if not any(name in team for team in found)]


def test_all_were_loaded():
    assert BUILT_IN
    assert not REGISTRY.failures


@pytest.mark.parametrize("team", teams(), ids="+".join)
def test_built_in_plugins_keep_the_contract(team):
    if "small-cnn" in team:
        pytest.importorskip("torch")
    classes = [REGISTRY.plugins[name] for name in team]
    testing.check_plugins(*(cls(cls.options_type(**QUICK.get(cls.name, {}))) for cls in classes))
