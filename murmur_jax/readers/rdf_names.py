"""What a sentence calls an IRI or a typed literal."""

import datetime
import re
import urllib.parse
from decimal import Decimal

from murmur_jax import english
from murmur_jax.data import cells, units
from murmur_jax.data.graph import RDF, literal_name, predicate_words

XSD = "http://www.w3.org/2001/XMLSchema#"
_FILE = re.compile(r"\?|\.(?:html?|php|aspx?|pdf|jpe?g|png|gif|svg|csv|json|xml|ttl|rdf|zip)$", re.I)
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")
_DURATION_UNITS = ("year", "month", "day", "hour", "minute", "second")


def local_name(iri: str) -> str:
    """The IRI's last part, or nothing when the IRI is better shown whole."""
    iri = iri.removeprefix("file:///")  # The base of relative IRIs.
    if page := re.search(r"//[\w.]*(?:db|wiki)pedia\.org/(?:resource|wiki)/(.+)", iri):  # "AC/DC" is one name.
        return urllib.parse.unquote(page[1])
    if iri.startswith(("mailto:", "tel:")):
        return iri.partition(":")[2]
    if _FILE.search(iri.rpartition("#")[2]) or re.fullmatch(r"\w+://[^/#]*[/#]*", iri):
        return ""
    *before, last = re.split(r"[/#]" if "/" in iri else "[:#]", iri.rstrip("/#"))
    # A bare number, or a page's own "#me", names nothing without the part before it.
    needs_more = len(before) > 3 * ("//" in iri) and re.fullmatch(r"\d+|me|this|it|id", last)
    return urllib.parse.unquote(f"{before[-1]}_{last}" if needs_more else last)


def entity_name(iri: str, *, is_class: bool = False) -> str:
    name = local_name(iri)
    if is_class:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join((name if "@" in name else name.replace("_", " ")).split()) or iri


def predicate_name(iri: str) -> str:
    return "is a" if iri == f"{RDF}type" else predicate_words(local_name(iri)) or iri


def typed_name(text: str, datatype: str) -> str:
    """A literal as a value. One that does not fit its type stays as it is written."""
    kind, text = datatype.removeprefix(XSD), " ".join(text.split())
    if kind in ("string", f"{RDF}langString"):
        return literal_name(text)
    if kind == "boolean":
        return {"1": "true", "0": "false"}.get(text, text)
    if kind == "date":
        return literal_name(re.sub(r"(?:Z|[+-]\d\d:\d\d)$", "", text))
    if kind == "gYear":
        return re.sub(r"^0+(?=\d)", "", text)
    if kind == "gYearMonth" and (parts := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", text)):
        return f"{cells.MONTHS[int(parts[2]) - 1]} {parts[1]}"
    if kind in ("dateTime", "dateTimeStamp"):
        return _moment(text)
    if kind.lower().endswith("duration") and (parts := _DURATION.fullmatch(text)):
        amounts = zip(parts.groups(), _DURATION_UNITS, strict=True)
        return " ".join(english.counted(amount, unit) for amount, unit in amounts if amount) or text
    if not re.fullmatch(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?[01]?\d)?", text):
        return text
    number = f"{Decimal(text):f}" if re.search(r"[eE]|^\+|^-?\.", text) else text
    number = re.sub(r"\.0*$", "", number) if "e" in text.lower() else number
    # A datatype may be a unit, such as DBpedia's `kilometre`.
    is_unit = units.STEM.search(local_name(datatype)) or re.search(r"dbpedia.org/datatype/|/units?/", datatype)
    return f"{number} {predicate_name(datatype)}" if is_unit and not datatype.startswith(XSD) else number


def _moment(text: str) -> str:
    try:
        when = datetime.datetime.fromisoformat(text)
    except ValueError:
        return text
    day, clock = literal_name(when.date().isoformat()), when.time().isoformat().removesuffix(":00")
    return day if clock == "00:00" and not when.utcoffset() else f"{day} at {clock} {when.tzname() or ''}".strip()
