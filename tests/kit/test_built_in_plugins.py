"""Every built-in plugin passes the checks that authors are given."""

import pytest

import logocli
from logocli import testing

REGISTRY = logocli.Registry.installed()
METHODS = [name for name, origin in REGISTRY.method_origins.items() if origin.package == "logocli"]
IN_METHODS = {
    name
    for method in map(REGISTRY.method, METHODS)
    for name in (method.proposer, *method.features, method.classifier)
}
OTHERS = [
    name
    for name, origin in REGISTRY.plugin_origins.items()
    if origin.package == "logocli" and name not in IN_METHODS
]


def test_all_were_loaded():
    assert METHODS
    assert not REGISTRY.failures


@pytest.mark.parametrize("name", METHODS)
def test_a_method_keeps_the_contract(name):
    testing.check_method(name)


@pytest.mark.parametrize("name", OTHERS)
def test_a_plugin_outside_the_methods_keeps_the_contract(name):
    testing.check_plugins(REGISTRY.plugins[name])
