"""Amounts as people write them, with their currencies."""

import re
import unicodedata
from typing import NamedTuple

from logocli._base import UsageError

_MAX_AMOUNT = 1e15
_SYMBOLS = {"EUR": "€", "GBP": "£", "INR": "₹", "USD": "$", "US$": "$"}
_AMOUNT = re.compile(r"([^\d.,-]*?)\s*([\d.,][\d.,'\u2019 ]*?)\s*([^\d.,'\u2019 ][^\d,]*)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3}")


class Money(NamedTuple):
    """`currency` is a symbol or a code, and empty if none was given."""

    amount: float
    currency: str = ""

    def __str__(self) -> str:
        number = f"{self.amount:,.2f}".removesuffix(".00")
        if self.currency[-1:].isalpha() or self.currency.endswith("."):
            return f"{number} {self.currency}"
        return f"{self.currency}{number}"


def read_money(given: str | float) -> Money:
    """Read an amount such as 12000, "€12,000" or "12 000 EUR"."""
    if not isinstance(given, str):
        return Money(_in_range(given, given))
    text = " ".join(unicodedata.normalize("NFKC", given).split())
    match = _AMOUNT.fullmatch(text)
    if not match or (match[1] and match[3]):
        raise UsageError(f"Cannot read the amount '{text}'. Write it as 12000 or €12,000.")
    return Money(read_number(match[2]), read_currency(match[1] or match[3] or ""))


def read_currency(text: str) -> str:
    """Return the one way in which a currency is written, or refuse what is none."""
    is_code = len(text) == 3 and text.isascii() and text.isalpha()
    is_symbol = len(text) <= 4 and any(unicodedata.category(x) == "Sc" for x in text)
    if text.lower() in ("euro", "euros"):
        return "€"
    if not (is_code or is_symbol or text in ("", "kr", "kr.", "zł", "Kč", "Ft", "元", "円")):
        raise UsageError(
            f"'{text}' is not a currency. Write the amount in full, with a symbol or a code such "
            "as EUR."
        )
    text = text.upper() if is_code else text
    return _SYMBOLS.get(text, text)


def read_number(text: str) -> float:
    """Read a number with any usual separators. Only 12.000 can be read in two ways."""
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("\u2019", "'").split())
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", plain):
        raise UsageError(
            f"'{plain}' may mean {plain.replace('.', '')} or {float(plain):g}. Write it without "
            "a point between the thousands, or with other than three decimals."
        )
    whole, decimals = plain, ""
    if not _GROUPED.fullmatch(plain) and (split := re.fullmatch(r"(.*)([.,])(\d+)", plain)):
        whole, decimals = split[1] if split[2] not in split[1] else "?", split[3]
    if not (whole or decimals) or not (re.fullmatch(r"\d*", whole) or _GROUPED.fullmatch(whole)):
        raise UsageError(f"Cannot read the number '{plain}'. Write it as 12000 or 12,000.50.")
    return _in_range(float(re.sub(r"\D", "", whole) + "." + (decimals or "0")), plain)


def _in_range(amount: float, given: object) -> float:
    if not 0 <= amount < _MAX_AMOUNT:
        raise UsageError(f"An amount cannot be {given}.")
    return float(amount)
