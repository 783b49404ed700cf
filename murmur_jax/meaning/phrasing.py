"""How each column is spoken of: its phrase, its unit, and the frames that its values go in."""

import collections
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.meaning import metric_names, nouns, vocabulary
from murmur_jax.meaning.headers import Header, parse_header
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import TIMELINES, Aggregation, Author, Decision, Form, Role, RowKind, decide
from murmur_jax.meaning.vocabulary import look_up, matches

_MAX_PHRASED_VALUES = 60


def find(profile: Profile) -> Iterator[Decision]:
    phrasing = _Phrasing(profile)
    for column in profile.table.columns:
        fields = {field: value for field, value in phrasing.fields(column).items() if value}
        yield from decide(Author.VOCABULARY, column.name, **fields)


def of_metric(value: str) -> dict[str, Any]:
    """The fields of a measure that a cell names, as "Margin %" does."""
    header = parse_header(value)
    return {
        "phrase": header.label,
        "form": _form_of_phrase(header.key, is_whole=not header.unit),
        "aggregation": Aggregation.RATIO,
        "unit": header.unit or None,
        "scale": header.scale or None,
        "better": metric_names.better_end(value) or None,
        "is_relative": matches(vocabulary.load("phrasing")["relative"], header.key) or None,
    }


def is_known_count(name: str, names: Iterable[str]) -> bool:
    """Whether the vocabulary knows what a header counts, as it does of "Gold" beside "Bronze"."""
    keys = (parse_header(other).key for other in names)
    return bool(_in_company(vocabulary.load("phrasing")["counts"], parse_header(name), keys))


def _in_company(table: Mapping[str, str], header: Header, keys: Iterable[str]) -> str | None:
    company = look_up(vocabulary.load("phrasing")["company"], header.key)
    is_understood = not company or any(matches(company, key) for key in keys)
    return look_up(table, header.key) if is_understood and "(" not in header.label else None


def _form_of_phrase(key: str, *, is_whole: bool) -> Form:
    """For a phrase that is known to say what is measured."""
    if matches(vocabulary.load("phrasing")["mass"], english.head(key)):
        return Form.MASS
    return Form.NOUN if not english.is_plural(key) else Form.COUNT if is_whole else Form.MASS


class _Phrasing:
    def __init__(self, profile: Profile) -> None:
        self.profile, self.meaning, self.words = profile, profile.meaning, vocabulary.load("phrasing")
        self.headers = {column: self._header(column) for column in profile.table.columns}
        self.keys = {header.key for header in self.headers.values()}
        self.families = self._families()

    def _header(self, column: Column) -> Header:
        """The header's words, or those that stand in for them."""
        header, phrase = parse_header(column.name), self.meaning.decision("phrase", column.name)
        return header._replace(label=phrase.value) if phrase else header

    def fields(self, column: Column) -> dict[str, Any]:
        header, own = self.headers[column], self.meaning[column.name]
        phrase = self.meaning.decision("phrase", column.name)
        is_given = bool(phrase and phrase.by is not Author.VOCABULARY)
        renames = self.words["renamed"]["texts" if column.kind is Kind.TEXT else "figures"]
        renamed = None if phrase else _in_company(renames, header, self.keys)
        form = _form_of_phrase(header.key, is_whole=column.decimals == 0) if is_given or renamed else own.form
        is_noun = not matches(self.words["no_noun"], header.key) and not english.is_participle(header.head)
        unit = "" if column.unit else header.unit
        found: dict[str, Any] = {"phrase": renamed or header.label, "unit": unit, "scale": header.scale}
        found["form"] = form if is_noun or is_given or renamed else Form.NAME if own.period else Form.QUOTED
        if own.role is Role.MEASURE:
            return found | self._of_measure(column, header, found)
        found["form"] = Form.NOUN if found["form"] in (Form.COUNT, Form.MASS) else found["form"]
        if own.role is Role.RANK:
            return found | {"verb": look_up(self.words["rank_verbs"], header.key), "better": "low"}
        found["noun"] = not own.noun and nouns.noun_of(header.label if is_given else column.name)
        if own.role in TIMELINES and column.kind is not Kind.TEXT:
            return found | {"frame": self._event(column, header)}
        return found | self._of_label(column, header)

    def _of_measure(self, column: Column, header: Header, found: Mapping[str, Any]) -> dict[str, Any]:
        words, form = self.words, found["form"]
        fields: dict[str, Any] = {
            "summary": look_up(words["summaries"], header.key),
            "family": self.families.get(column),
            "better": metric_names.better_end(column.name) or metric_names.better_end(header.label),
            "degree": "oldest" if header.key == "age" else look_up(words["degrees"], header.head),
            "is_relative": matches(words["relative"], header.key) or (found["unit"] or column.unit).startswith("°"),
        }
        can_count = column.kind is Kind.NUMBER and not (found["unit"] or self.profile[column].unit)
        can_count = can_count and (column.decimals == 0 or bool(header.scale) or " per " in header.key)
        if can_count and (count := _in_company(words["counts"], header, self.keys)):
            verb, _, things = count.partition(" ")
            return fields | {"form": Form.COUNT, "phrase": things, "verb": verb.removeprefix("had")}
        if can_count and (counted := re.fullmatch(words["counted"], header.label)):
            return fields | {"form": Form.COUNT, "phrase": counted[1] or english.plural(counted[2])}
        is_rare = header.label not in vocabulary.common_words()
        if form is Form.NAME and is_rare and column.name.istitle() and header.label == column.name.lower():
            return fields | {"phrase": column.name}  # It may be a name, as of a party over its votes.
        if form in (Form.COUNT, Form.MASS, Form.NOUN):
            is_plural, is_count = english.is_plural(header.key), form is Form.COUNT and can_count
            is_count = is_count and fields["summary"] in (None, "total")
            plain = Form.MASS if is_plural or form is Form.MASS else Form.NOUN
            fields["form"] = Form.COUNT if is_plural and is_count else plain
        return fields

    def _families(self) -> dict[Column, str]:
        """Measures that share a word are views of one thing, and so are scores, statistics, periods and members."""
        holders = collections.defaultdict(list)
        for column, header in self.headers.items():
            own = self.meaning[column.name]
            for word in re.findall(r"\w+|@", header.key) or [""] if own.role is Role.MEASURE else ():
                shared = next((name for name in ("scores", "statistics") if matches(self.words[name], word)), "")
                plain = word if len(word) > 2 and word.isalpha() and word not in english.PREPOSITIONS else ""
                holders[own.member_of or shared or plain or (own.period and "periods")].append(column)
        by_size = sorted(holders, key=lambda word: len(set(holders[word])))
        return {column: word for word in by_size if word and len(set(holders[word])) > 1 for column in holders[word]}

    def _event(self, column: Column, header: Header) -> str | None:
        own = self.meaning[column.name]
        is_own_time = column.name in self.meaning.time or own.role is Role.SEQUENCE or header.key == own.calendar
        if self.profile.is_timeline:
            is_own_time = column is self.profile.key
        return look_up(self.words["events"], header.key) or (
            "was {}" if is_own_time and "(" not in header.label else None
        )

    def _of_label(self, column: Column, header: Header) -> dict[str, Any]:
        frame, _, clause = (self._frame(column, header) or "").partition(" | ")
        parts = look_up(self.words["parts"], header.key) if column.kind is Kind.TEXT else None
        parts = parts if parts != "outcome" or self.profile.is_event else None
        return {"frame": frame, "clause": clause, "parts": parts, "values": self._values(column, header, parts)}

    def _frame(self, column: Column, header: Header) -> str | None:
        frames, kind, own = self.words["frames"], self.meaning.row_kind, self.meaning[column.name]
        if own.calendar and header.key == own.calendar:
            return "was on {}" if own.calendar in ("date", "day") else "was in {}"
        if kind is RowKind.PERIOD:
            return look_up(frames["period"], header.key)
        if column in self.profile.descriptors:
            return "was for {}"
        sample = column.texts[:: max(1, len(column.texts) // 20)]
        by_value = collections.Counter(look_up(frames["by_value"], f"{header.key}: {t.lower()}") for t in sample)
        usual = next((frame for frame, count in by_value.items() if count > 0.6 * len(sample)), None)
        frame = usual or look_up(frames.get(kind, {}), header.key) or look_up(frames["any"], header.key)
        is_of_a_thing = frame and " by " in frame and not header.key.endswith(" by")  # A driver has no owner.
        is_bare_code = frame and column.kind is Kind.NUMBER and header.head not in frame  # Not "was in 4".
        return None if is_bare_code or (is_of_a_thing and kind is RowKind.PERSON) else frame

    def _values(self, column: Column, header: Header, parts: str | None) -> dict[str, str]:
        words, kind = self.words, self.meaning.row_kind
        if yes := self.meaning[column.name].yes:
            is_state = matches(words["states"], header.key) or (english.is_participle(header.key))
            deed = header.key if matches(words["deeds"], header.key) else f"was {header.key}" if is_state else None
            return {yes: deed} if (deed := look_up(words["flags"], header.key) or deed) else {}
        texts = {text.split()[0].rstrip(",") for text in column.strays[:1000]} if parts == "outcome" else set[str]()
        idioms = words["values"].get(kind, {}) | ({} if kind is RowKind.PERIOD else words["values"]["any"])
        texts.update(column.strays[:_MAX_PHRASED_VALUES])
        return {text: said for text in sorted(texts) if (said := look_up(idioms, f"{header.key}: {text.lower()}"))}
