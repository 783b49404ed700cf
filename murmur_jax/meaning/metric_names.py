"""What the names in a table of results tell: which are metrics, which end of one is better, and which are systems."""

import re
from collections.abc import Sequence
from typing import Literal

Better = Literal["high", "low", ""]

_LOW_ANYWHERE = (
    r"(?i:\b(perplexit(y|ies)|perp|ppl|error (rate|percentage)s?|mean rank)\b)|"
    r"\b([WCPAE]?ER|TER|R?MSE|MAPE|MAE|BPC|NLL|MED|MR|FID)\b"
)
# These are metrics only at the end of a header: "time expressions" and "error correction" are not.
_LOW_AT_END = r"(?i:\b(errors?|err|loss|latency|time|cross[- ]entropy)\.?( ?[(\[][^()]*[)\]]| %)?$)|↓"
_HIGH = (
    r"(?i:\b(acc(uracy|uracies)?|precision|prec|recall|rec|f-?(1|0\.5|score|measure)|bleu|rouge|meteor|cider|spice|"
    r"hits|ndcg|pearson|spearman|correlations?|fluency|adequacy|exact match)s?(?![a-z]))|"
    r"\b([PRF]|Pr|Re|[UL]AS|MRR|MAP|AUC|EM|R-?[12L]|B-?[1-4])\b|↑"
)
_RELATIVE = re.compile(r"(?i)reduction|drop|gain|degrad|decreas|increas|Δ|∆|diff|self-bleu|speed")
_OWN_QUANTITY = re.compile(r"(?i)memory|speed|cost|length|rate|ratio|count|rank|\((?!%)[a-z/ ]{1,6}\)")
NO_METRIC = re.compile(
    r"(?i)#|\b(param(eter)?s?|size|dim|layers?|epochs?|year|sd|std|stdev|variance|ci|p[- ]?value|sig)\b|\|"
)
OWN = re.compile(r"(?i)\b(ours?|baseline|proposed|this work)\b|et al")
SYSTEMS = re.compile(r"(?i)\b(model|method|system|approach|architecture|parser|algorithm|classifier|encoder)(e?s)?\b")
PARTS = re.compile(
    r"(?i)(data( ?sets?)?|corp(us|ora)|domains?|lang(uage|\.)?s?( pairs?)?|tasks?|class(es)?|categor(y|ies)|labels?|"
    r"types?|relations?|topics?|genres?|test sets?|splits?|benchmarks?|metrics?)"
)
# A row or a column that is worked out from the others competes with none of them.
DERIVED = re.compile(
    r"(?i)[Δ∆].*|((abs(olute)?|rel(ative)?|%)\.? )?(delta|diff(erence)?|improv(ement)?|gain|reduction)s?\b.*|"
    r"(avg|average|mean|overall|total)\.?"
)
UNNAMED = re.compile(r"(Column|Row header) \d+|")


def better_end(name: str, low: str = f"{_LOW_ANYWHERE}|{_LOW_AT_END}") -> Better:
    is_low, is_high = bool(re.search(low, name)), bool(re.search(_HIGH, name))
    return "" if is_low == is_high or _RELATIVE.search(name) else "low" if is_low else "high"


def direction(metric: str, others: Sequence[str], title: str) -> Better:
    """By the metric's name. Where no header names a metric, the title may name the one that they all share."""
    own = better_end(metric)
    stated = {said.lower() for said in re.findall(r"(?i)\b(low|high)er(?: \w+){1,2} better", title)}
    if len(stated) == 1:
        return "" if own and {own} != stated else stated.pop()
    if own or stated or any(map(better_end, others)) or _OWN_QUANTITY.search(metric) or _RELATIVE.search(metric):
        return own
    return better_end(title.partition(". ")[0], _LOW_ANYWHERE)
