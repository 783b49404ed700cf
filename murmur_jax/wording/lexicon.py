"""How people speak of common columns. A header that is not here gets wording that fits any noun."""

import re
from typing import TypeVar

from murmur_jax.logic.parts import PLACE_HEADERS
from murmur_jax.wording.english import Predicate

Entry = TypeVar("Entry")

# Each key is a pattern for the whole header, in lower case; the first that matches is used.

# What a column counts, and the verb that goes with it.
COUNTED = {
    r"(gold|silver|bronze)( medals)?": Predicate("won", r"\1 medals"),
    r"won|w|win": Predicate("had", "wins"),
    r"lost|l": Predicate("had", "losses"),
    r"drawn|draw|d": Predicate("had", "draws"),
    r"tied": Predicate("had", "ties"),
    r"played|games|games played|gp|pld": Predicate("played", "games"),
    r"(goals|points|tries) for": Predicate("scored", r"\1"),
    r"(goals|points|tries) against": Predicate("conceded", r"\1"),
    r"((?:total |league |fa cup |league cup )?goals)": Predicate("scored", r"\1"),
    r"cuts made": Predicate("made", "cuts"),
    r"laps": Predicate("completed", "laps"),
    r"sold": Predicate("had", "units sold"),
    r"(try|losing) bonus": Predicate("had", r"\1 bonus points"),
    r"top[- ](\d+)s?": Predicate("had", r"top-\1 finishes"),
    r"(1st|2nd|3rd) place": Predicate("had", r"\1-place finishes"),
    r"runners-up": Predicate("had", "runner-up finishes"),
    r"(?:no\.?|number|#) of (.+)|of (.+)": Predicate("had", r"\1\2"),
    r"(.+?) count": Predicate("had", r"\1s"),
}
# Plural in form, but amounts.
UNCOUNTED = re.compile(
    r"sales|earnings|takings|winnings|assets|exports|imports|savings|costs|expenses|odds|ratings|revenues|profits|emissions|wages|funds|contributions|receipts|expenditures|disbursements|fees|taxes|reserves|liabilities|proceeds"
)
# Headers that are no nouns as they stand.
RENAMED = {
    r"to par": "score to par",
    r"money|purse": "prize money",
    r"qual": "qualifying result",
    r"grid": "grid position",
    r"start": "starting position",
    r"overall": "overall pick",
    r"long": "longest gain",
    r"against": "score against",
    r"home": "home team",
    r"away": "away team",
    r"visitor": "visiting team",
    r"loss": "losing pitcher",
    r"close": "closing value",
    r"open": "opening value",
    r"wind": "wind reading",
    r"share (.+)": r"share of \1",
    r"no\.? (in .+)": r"number \1",
    r"no\.?|#": "number",
}
# Nouns that take no "a".
MASS = re.compile(
    r"revenue|profit|income|spending|money|precipitation|rainfall|usage|output|production|growth|turnover|power|expenditure|torque|inflation|unemployment"
)

# Headers that name a quantity by themselves. Others, such as a party's name over its votes, get "figure".
QUANTITIES = re.compile(
    r".*(tion|sion|ity|ance|ence|ness|ment|age|ure|cy|th|ght|ude|ee|ic|ate|ice|ize|ue|ume|put|out|over|ost)|"
    rf"{UNCOUNTED.pattern}|total|score|crowd|area|time|margin|share|ratio|index|speed|power|money|purse|gross|budget|income|"
    r"profit|spend|salary|rent|pay|amount|count|number|level|mean|median|rank|position|place|finish|result|span|"
    r"yield|load|mass|diameter|range|risk|return|delay|error|demand|supply|stock|debt|tax|fare|bonus|gain|loss|"
    r"rainfall|energy|period|year|round|week|pick|seed|par|grade|mark|discount|tip|wage|limit|peak|order|roll|bill|"
    r"rating|spending|funding|reading|ranking|standing"
)

# (highest, lowest, higher, lower), by the header's head noun.
DEGREES = {
    r"time|duration|distance|runtime|span": ("longest", "shortest", "longer", "shorter"),
    r"length": ("greatest", "shortest", "greater", "shorter"),
    r"crowd|area|population|capacity|size|margin|enroll?ment|diameter|budget": (
        "largest",
        "smallest",
        "larger",
        "smaller",
    ),
    r"height|depth|width|weight|mass": ("greatest", "lowest", "greater", "lower"),
}
RANK_VERBS = {r"rank|ranking": "ranked", r"place|placing|finish": "finished"}

# What it means for a row to hold a value.
RELATIONS = {
    r"opponents?( in (the )?final)?|opposition|opposing teams?": Predicate("be", "against {}"),
    r"venue|stadium|game site|ground|arena|circuit|site|airport": Predicate("be", "at {}"),
    r"hometown|home town|origin|country of origin": Predicate("be", "from {}"),
    r"birthplace|place of birth": Predicate("be", "born in {}"),
    r"headquarters": Predicate("be", "based in {}"),
    r"city of license": Predicate("be", "licensed in {}"),
    PLACE_HEADERS.pattern + r"|state|province|county|region|continent|town|city / state|country|language": Predicate(
        "be", "in {}"
    ),
    r"surface": Predicate("be", "on {}"),
    r"(?:[a-z]+ed|written|built|won|made) by": Predicate("be", r"\g<0> {}"),
    r"director": Predicate("be", "directed by {}"),
    r"writer|author": Predicate("be", "written by {}"),
    r"producer": Predicate("be", "produced by {}"),
    r"builder": Predicate("be", "built by {}"),
    r"manufacturer|maker": Predicate("be", "made by {}"),
    r"owner": Predicate("be", "owned by {}"),
    r"operator": Predicate("be", "operated by {}"),
    r"publisher": Predicate("be", "published by {}"),
    r"developer": Predicate("be", "developed by {}"),
    r"winner|winning driver|race winner|champion": Predicate("be", "won by {}"),
    r"home team|home|host team": Predicate("be", "hosted by {}"),
    r"high (points|rebounds|assists)": Predicate("had", r"{} leading in \1"),
    r"leading scorer": Predicate("had", "{} leading in scoring"),
    r"(?:major |product )?(category|class|group|zone|division|sector|department|industry|segment)": Predicate(
        "be", r"in the {} \1"
    ),
}
# The same, when rows are people.
PERSONAL_RELATIONS = {
    r"(school / )?country|nation|college|school|(.+ / )?club team": Predicate("be", "from {}"),
    r"position": Predicate("be", "in the {} position"),
    r"team|club|current club": Predicate("be", "with {}"),
    r"party|political party": Predicate("be", "in the {} party"),
    r"manufacturer": Predicate("had", "{} as the manufacturer"),
}
# The same, when rows are games.
FIXTURE_RELATIONS = {
    r"team": Predicate("be", "against {}"),
    r"competition": Predicate("be", "in the {} competition"),
    r"tournament|event|championship": Predicate("be", "at {}"),
    r"method": Predicate("ended", "by {}"),
}
OUTCOMES = {r"w|win|won": "a win", r"l|loss|lost": "a loss", r"d|draw|drew|drawn": "a draw", r"t|tie|tied": "a tie"}

# Things that a row does, rather than has done to it.
INFINITIVES = {
    "aired": "air",
    "joined": "join",
    "left": "leave",
    "died": "die",
    "closed": "close",
    "opened": "open",
    "retired": "retire",
    "started": "start",
    "ended": "end",
    "arrived": "arrive",
    "took office": "take office",
    "left office": "leave office",
}
# What happened at the time that a column gives.
EVENTS = {
    r"(?:original |us |original us )?air date": Predicate("aired", ""),
    r"release date|date of release|date released": Predicate("be", "released"),
    r"launch date": Predicate("be", "launched"),
    r"date of birth|birth ?date|year of birth|birth year": Predicate("be", "born"),
    rf"(?:year |date )?({'|'.join(INFINITIVES)})": Predicate(r"\1", ""),
    r"(?:year |date )?((?:first |last )?(?:[a-z]{3,}ed|built|born|withdrawn|laid down))": Predicate("be", r"\1"),
}
VENUE = re.compile(
    r"stadium|arena|dome|field$|park$|cent(er|re)$|garden|oval|coliseum|hall$|bowl|forum|speedway|circuit", re.I
)
COMPASS = re.compile(r"(north|south|east|west|central|[- ])+(ern)?|apac|emea|na|latam", re.I)
FLAGS = frozenset(["yes", "no", "true", "false", "y", "n", "0", "1"])
SIDES = {r"h|home": "at home", r"a|away": "away", r"n|neutral": "at a neutral venue"}
DEMONYM = re.compile(
    r".*(ican|ian|ean|ish|ese)|german|french|dutch|swiss|greek|czech|welsh|thai|cuban|kenyan|"
    r"israeli|pakistani|iraqi|slovak|argentine",
    re.I,
)
TAKES_THE = re.compile(
    r"united (states|kingdom|arab emirates)|usa?|uk|netherlands|philippines|bahamas|"
    r"soviet union|(czech|dominican) republic",
    re.I,
)


def look_up(table: dict[str, Entry], key: str) -> Entry | None:
    """The first entry whose pattern matches, with the pattern's groups filled in."""
    for pattern, entry in table.items():
        if match := re.fullmatch(pattern, key):
            if isinstance(entry, Predicate):
                return Predicate(*map(match.expand, entry))  # type: ignore[return-value]
            return match.expand(entry) if isinstance(entry, str) else entry  # type: ignore[return-value]
    return None
