"""Each country's rules for an address, from Google's address data."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import regex

PARTS = ("line1", "line2", "city", "region", "postcode", "country")
Parts = dict[str, Any]
_IN_THE_LIBRARY = {"line1": "street_address", "city": "city", "region": "country_area", "postcode": "postal_code"}


def spelling(name: str) -> str:
    return " ".join(regex.findall(r"\w+", name.replace(".", "").casefold()))


@lru_cache(maxsize=256)
def _rules(country: str, region: str = "") -> Any:
    from i18naddress import get_validation_rules

    try:
        return get_validation_rules({"country_code": country, "country_area": region})
    except ValueError:  # The data lacks a few territories, which then get the rules that hold anywhere.
        return get_validation_rules({})


@cache
def countries(language: str) -> dict[str, str]:
    """The code for each country's name."""
    from babel import Locale

    return {spelling(name): code for code, name in Locale(language).territories.items() if code.isalpha()}


@cache
def regions(country: str) -> dict[str, str]:
    """The official form for each spelling of a state or province."""
    return {spelling(name): key for key, label in _rules(country).country_area_choices for name in (key, label)}


def is_postcode(text: str, country: str, region: str = "") -> bool:
    return all(pattern.match(text.upper()) for pattern in _rules(country, region).postal_code_matchers)


def lacking(address: Parts) -> list[str]:
    """The parts that the address's country requires, and that are missing or wrong."""
    country, region = address["country"], address["region"] or ""
    missing = [part for part, name in _IN_THE_LIBRARY.items() if name in _rules(country).required_fields]
    is_wrong = address["postcode"] and not is_postcode(address["postcode"], country, region)
    return [part for part in PARTS if (part in missing and not address[part]) or (part == "postcode" and is_wrong)]


def term_for(part: str, country: str) -> str:
    """What the country calls a region or a postcode: "state", "zip"."""
    rules = _rules(country)
    return str({"region": rules.country_area_type, "postcode": rules.postal_code_type}.get(part, part))


def on_one_line(address: Mapping[str, Any], home: str | None = None) -> str:
    """Writes an address in its country's order. The country itself is left out if it is `home`."""
    line1, line2, city, region, postcode, country = (str(address.get(part) or "") for part in PARTS)
    place = [f"{postcode} {city}", region] if _has_postcode_first(country) else [city, f"{region} {postcode}"]
    return ", ".join(filter(None, map(str.strip, [line1, line2, *place, "" if country == home else country])))


def _has_postcode_first(country: str) -> bool:
    return country.isalpha() and "%Z %C" in _rules(country).address_latin_format
