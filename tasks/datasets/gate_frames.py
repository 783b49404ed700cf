"""Ways to say one relation, as frames with a subject `{s}` and an object `{o}`, for the gate's training data.

They come from Rel2Text and from rules. None comes from WebNLG, whose licence would then bind every use of the gate.
"""

import collections
import re
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.english.mentions import is_date, is_figure
from murmur_jax.graphs import relations
from murmur_jax.rewording.gate import with_aliases
from tasks.datasets import catalogue, wording_data

_WITHIN = "{s} is in {o}|{s} is located in {o}|{s} can be found in {o}|{s} is situated in {o}|{o} is home to {s}"
_FROM = "{s} is from {o}|{s} comes from {o}|{s} originates from {o}|{o} is where {s} comes from"
_PART = "{s} is part of {o}|{s} is a part of {o}"
_MEMBER = "{s} is a member of {o}|{s} belongs to {o}|{s} is part of {o}"
_PLAYS = "{s} plays for {o}|{s} played for {o}|{s} has played for {o}|{s} is a player for {o}"
# Idioms for relations that most graphs have.
_IDIOMS = {
    "country|region": f"{_WITHIN}|{_FROM}",
    "location|city|state|county|town|district|municipality|province|address": _WITHIN,
    "is part of": f"{_WITHIN}|{_PART}|{{o}} includes {{s}}",
    "part|subdivision": "{o} is part of {s}|{o} is a part of {s}|{s} includes {o}",
    "nationality|origin|hometown": _FROM + "|{s} is a national of {o}",
    "residence": "{s} lives in {o}|{s} resides in {o}|{s} is a resident of {o}",
    "headquarters|headquarter": "{s} is based in {o}|{s} is headquartered in {o}|{s} has its headquarters in {o}",
    "party|family|order|genus|class|division|category|group": _MEMBER,
    "club|team": f"{_PLAYS}|{_MEMBER}",
    "league": "{s} plays in {o}|{s} play in {o}|{s} competes in {o}|{s} is in the league {o}",
    "season": "{s} played in the {o} season|{s} competed in the season {o}",
    "ground|venue|stadium": "{s} plays at {o}|{s} play their home games at {o}|{s} is based at {o}",
    "language|languages": "{o} is spoken in {s}|{s} is written in {o}|{s} is in {o}|the language spoken in {s} is {o}",
    "ethnic group|ethnic groups": "{o} are an ethnic group in {s}|{o} live in {s}|{s} is home to {o}",
    "ingredient|ingredients": "{s} contains {o}|{s} includes {o}|{s} is made with {o}|{o} is used in {s}",
    "material|surface type": "{s} is made of {o}|{s} is made from {o}",
    "genre|style": "{s} is in the {o} {n}|{s} performs {o}|{s} plays {o}|{s} is a type of {o}",
    "occupation|status|title|course|type": "{s} is a {o}|{s} was a {o}|{s} is {o}",
    "alma mater|school": "{s} graduated from {o}|{s} attended {o}|{s} studied at {o}|{s} went to {o}",
    "award": "{s} won {o}|{s} was awarded {o}|{s} received {o}",
    "affiliation|affiliations": "{s} is affiliated with {o}|{s} is affiliated to {o}",
    "city served|region served|area served": "{s} serves {o}|{o} is served by {s}|{s} serves the city of {o}",
    "alternative name|nickname": "{s} is also known as {o}|{s} is also called {o}|another name for {s} is {o}",
    "abbreviation": "{s} is abbreviated to {o}|{s} is abbreviated as {o}",
    "leader name|leader": "{s} is led by {o}|{o} leads {s}|{o} is a leader in {s}|the leader of {s} is {o}",
    "leader title": "{s} is led by {o}|the leader of {s} is called {o}|the leader of {s} has the title {o}",
    "spouse": "{s} is married to {o}|{s} married {o}",
    "successor": "{s} was succeeded by {o}|{o} succeeded {s}",
    "predecessor": "{s} was preceded by {o}|{s} succeeded {o}|{o} preceded {s}",
    "followed by": "{o} follows {s}|{o} is the sequel to {s}|{s} was followed by {o}",
    "preceded by": "{s} follows {o}|{o} preceded {s}|{s} is the sequel to {o}",
    "starring": "{o} stars in {s}|{s} stars {o}|{o} starred in {s}|{s} starred {o}",
    "battles|conflict": "{s} fought in {o}|{s} was involved in {o}|{s} took part in {o}",
    "parent company": "{s} is owned by {o}|{s} is a subsidiary of {o}",
    "tenant|tenants": "{o} is a tenant of {s}|{s} houses {o}|{o} is based at {s}",
    "media type|format": "{s} is available in {o}|{s} was published in {o}|{s} comes in {o}",
    "birth place": "the birthplace of {s} is {o}|{o} is the birthplace of {s}|{o} is where {s} was born",
    "death place": "{o} is where {s} died|the place of death of {s} is {o}",
}
_DOERS = {
    "author|writer": "written wrote",
    "creator": "created created",
    "owner|owning organisation": "owned owns",
    "operator|operating organisation": "operated operates",
    "manager": "managed manages",
    "coach": "coached coaches",
    "publisher": "published publishes",
    "founder": "founded founded",
    "architect|designer": "designed designed",
    "builder": "built built",
    "manufacturer|maker": "made makes",
    "developer": "developed developed",
    "director": "directed directed",
    "editor": "edited edits",
    "producer": "produced produced",
    "distributor": "distributed distributes",
    "commander": "commanded commanded",
    "discoverer": "discovered discovered",
    "champions|winner": "won won",
}
_DATED = {
    "birth date": "born",
    "founding date|foundation date": "founded",
    "completion date": "completed",
    "opening date|inauguration date": "opened",
    "release date": "released",
    "start date": "started",
    "year of construction": "built",
}
_MEASURES = {
    "length|runway length": "{s} is {o} long",
    "height": "{s} is {o} tall",
    "elevation above the sea level|elevation": "{s} is {o} above sea level",
    "total population|population": "{s} has {o} inhabitants",
    **{f"number of {things}": f"there are {{o}} {things} in {{s}}" for things in ("members", "pages", "students")},
}
_COMPASS = ("north", "south", "east", "west", "northeast", "northwest", "southeast", "southwest")
_SYMMETRIC = re.compile(
    r"spouse|sibling|relat|similar|border|twin|partner|adjacent|different|opposit|same|connect|neighbo|interact|"
    r"coextensive|overlap|synonym|comparable|dual|companion|separated|enemy|pendant|see also|name|abbreviation"
)


class Relation(NamedTuple):
    predicate: str
    kind: str  # Of its object: "name", "number" or "date".
    frames: tuple[str, ...]

    @property
    def noun(self) -> str | None:
        return self.predicate.removeprefix("has ") if relations.is_noun(self.predicate) else None

    @property
    def is_symmetric(self) -> bool:
        return bool(_SYMMETRIC.search(self.predicate))

    @property
    def is_a_place(self) -> bool:
        """Whether "Austin, Texas" says it."""
        return "{s} is in {o}" in self.frames and "language" not in self.predicate


def common_relations() -> list[Relation]:
    found = []
    for predicates, frames in _IDIOMS.items():
        for predicate in predicates.split("|"):
            found.append(Relation(predicate, "name", tuple(frames.replace("{n}", predicate).split("|"))))
    for predicates, forms in _DOERS.items():
        done, does = forms.split()
        said = (f"{{s}} is {done} by {{o}}", f"{{s}} was {done} by {{o}}", f"{{o}} {does} {{s}}")
        found += [Relation(predicate, "name", said) for predicate in (*predicates.split("|"), f"{done} by")]
    for predicates, done in _DATED.items():
        said_on = (f"{{s}} was {done} on {{o}}", f"{{s}} was {done} in {{o}}")
        found += [Relation(predicate, "date", said_on) for predicate in predicates.split("|")]
    for predicates, frame in _MEASURES.items():
        found += [Relation(predicate, "number", (frame,)) for predicate in predicates.split("|")]
    for way in _COMPASS:
        found.append(
            Relation(f"has to its {way}", "name", (f"{{o}} is {way} of {{s}}", f"{{o}} is to the {way} of {{s}}"))
        )
    return found


def rel2text_relations(split: str) -> list[Relation]:
    frames = collections.defaultdict(list)
    for example in wording_data.graph_examples(catalogue.load("rel2text", split)):
        fact = example.facts[0]
        if len(fact.gist.names) == 2:
            kind = "date" if is_date(fact.objects[0]) else "number" if is_figure(fact.objects[0]) else "name"
            subject, value = (with_aliases(name, fact.gist.names) for name in fact.gist.names)
            text = with_aliases(example.text, fact.gist.names).removesuffix(".")
            if text.count(subject) == text.count(value) == 1 and not re.search(r"[{}.]", text):
                frame = text.replace(subject, "{s}").replace(value, "{o}")
                frames[fact.predicate, kind].append(frame[0].lower() + frame[1:])
    return [Relation(*key, tuple(said)) for key, said in frames.items()]


def plain_frames(relation: Relation) -> list[str]:
    """The frames that any predicate of its grammar has."""
    sample = {"name": "Name", "number": "17", "date": "1951"}[relation.kind]
    frames = [relations.word_relation("{s}", relation.predicate, [sample]).replace(sample, "{o}")]
    if noun := relation.noun:
        a_noun = english.with_article(noun)
        frames += [f"{{o}} is the {noun} of {{s}}", f"{{s}}'s {noun} is {{o}}", f"{{s}} has {a_noun} of {{o}}"]
        frames += [f"{{s}} has the {noun} {{o}}", f"the {noun} for {{s}} was {{o}}"]
        if relation.kind == "name":
            frames += [f"{{o}} is {a_noun} of {{s}}", f"{{o}} is {a_noun} in {{s}}", f"{{s}} has {{o}} as its {noun}"]
            frames += [f"one of the {english.plural(noun)} of {{s}} is {{o}}", f"the {noun} of {{s}} is called {{o}}"]
    return frames
