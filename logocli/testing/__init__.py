"""Checks that plugins keep the contract, for their authors' own tests.

    def test_contract():
        logocli.testing.check_plugins(MyFeature)

The checks draw their own photos and run in this process, so a debugger works in them.
"""

from logocli.testing._rules import ContractError
from logocli.testing._run import check_method, check_plugins
from logocli.testing._scenes import drawn_examples

__all__ = ["ContractError", "check_method", "check_plugins", "drawn_examples"]
