"""How people speak of common columns. A header that is not here gets wording that fits any noun.

Each key of a table is a pattern for a whole header in lower case, and the first that matches is used.
"""

import re
from typing import TypeVar

from murmur_jax.english import Degrees, Predicate
from murmur_jax.logic.parts import PLACE_HEADERS
from murmur_jax.meaning.profile import Profile

Entry = TypeVar("Entry")


def look_up(table: dict[str, Entry], key: str) -> Entry | None:
    """The first entry whose pattern matches, with the pattern's groups filled in."""
    for pattern, entry in table.items():
        if match := re.fullmatch(pattern, key):
            if isinstance(entry, Predicate):
                return Predicate(*map(match.expand, entry))  # type: ignore[return-value]
            return match.expand(entry) if isinstance(entry, str) else entry  # type: ignore[return-value]
    return None


def look_up_in_company(table: dict[str, Entry], key: str, profile: Profile) -> Entry | None:
    """The same, but an ambiguous header is understood only beside another that shows its sense."""
    company = look_up(COMPANY, key)
    return look_up(table, key) if not company or profile.has_header(company) else None


# "W" may be a width, and "Gold" a price.
COMPANY = {
    r"w|l|d|gf|ga|gd|gp|p|against": "team|club|points|played|skip|oppo.*",
    r"gold|silver": "bronze.*|nation|club|team|athletes?|.*medals?",
    r"money": "to par",
    r"start": "finish",
    r"winners": "runners-up",
    r"overall": "pick|round",
    r"loss|home|away|visitor": "opponent|score|.* score|attendance",
}

# Numbers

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
    r"gf": Predicate("scored", "goals"),
    r"ga": Predicate("conceded", "goals"),
    r"cuts made": Predicate("made", "cuts"),
    r"laps": Predicate("completed", "laps"),
    r"sold": Predicate("had", "units sold"),
    r"(try|losing) bonus": Predicate("had", r"\1 bonus points"),
    r"top[- ](\d+)s?": Predicate("had", r"top-\1 finishes"),
    r"(1st|2nd|3rd) place": Predicate("had", r"\1-place finishes"),
    r"winners": Predicate("had", "wins"),
    r"runners-up": Predicate("had", "runner-up finishes"),
    r"(?:no\.? |number |# )?of (.+)": Predicate("had", r"\1"),
    r"(.*[^sy]) count": Predicate("had", r"\1s"),
}
DIVISIBLE = re.compile(r" per |(points|yards|tackles|sacks|hours|minutes|miles)$")  # Counts that may have fractions.
NOT_A_COUNT = re.compile(
    r"^(all|highest|lowest) |goods|services|activities|average|mean|median|maximum|minimum|share|rate|/"
)
# Plural in form, but amounts.
UNCOUNTED = re.compile(
    r"sales|earnings|takings|winnings|assets|exports|imports|savings|costs|expenses|odds|ratings|revenues|profits|"
    r"emissions|wages|funds|contributions|receipts|expenditures|disbursements|fees|taxes|reserves|liabilities|proceeds"
)
# Nouns that name a quantity. Others, such as a party's name over its votes, are followed by "figure".
QUANTITIES = re.compile(
    rf"(?!caught|flight|university|city|nation|station|division).*(tion|sion|ity|ance|ence|ness|ment|age|ure|cy|[gdpw]th|ght|ude|rate|ice|ize|ume|put|out|over|ost)|"
    rf"{UNCOUNTED.pattern}|total|score|crowd|area|time|margin|share|ratio|index|speed|power|money|purse|gross|budget|"
    r"income|profit|spend|salary|rent|pay|amount|count|number|level|mean|median|rank|position|place|finish|result|"
    r"span|yield|load|mass|diameter|range|risk|return|delay|error|demand|supply|stock|debt|tax|fare|bonus|gain|loss|"
    r"rainfall|energy|period|year|round|week|pick|seed|grade|mark|discount|tip|wage|limit|peak|order|roll|bill|fee|"
    r"degree|rating|spending|funding|reading|ranking|standing|value|revenue|torque|estimate|traffic|change"
)
# Nouns that take no "a".
MASS = re.compile(
    r"revenue|profit|income|spending|money|precipitation|rainfall|usage|output|production|growth|turnover|power|"
    r"expenditure|torque|inflation|unemployment|traffic|funding"
)
NOT_A_NOUN = re.compile(
    r"^(is|has|in|to|of|on|highest|lowest|best|worst) |(^| )(late|by|from|to|for|against|of|in|other)$|"
    r"^(full|part)[- ]time$|^(?!.*[^\W\d_]{2})"
)
RENAMED_FIGURES = {
    r"to par": "score to par",
    r"money|purse": "prize money",
    r"start": "starting position",
    r"qual": "qualifying result",
    r"grid": "grid position",
    r"overall": "overall pick",
    r"against": "score against",
    r"gd": "goal difference",
    r"close": "closing value",
    r"wind": "wind reading",
    r"location attendance": "attendance",
    r"% (.+)": r"percentage \1",
    r"(maths?|science|physics|chemistry|biology)": r"\1 score",
    r"share (?!of|price|in)(.+s|women|men)": r"share of \1",
    r"no\.? (in .+)": r"number \1",
    r"no\.?|#": "number",
}
RENAMED_LABELS = {
    r"home": "home team",
    r"away": "away team",
    r"visitor": "visiting team",
    r"loss": "losing pitcher",
    r"no\.?": "number",
}
HIGH_AND_LOW = Degrees("highest", "lowest", "higher", "lower")
# By the header's head noun.
DEGREES = {
    r"time|duration|distance|runtime|span": Degrees("longest", "shortest", "longer", "shorter"),
    r"length": Degrees("greatest", "shortest", "greater", "shorter"),
    r"crowd|area|population|capacity|size|enroll?ment|diameter": Degrees("largest", "smallest", "larger", "smaller"),
    r"height|depth|width|weight|mass": Degrees("greatest", "lowest", "greater", "lower"),
}
RANK_VERBS = {r"rank|ranking": "ranked", r"place|placing": "placed", r"finish": "finished"}

# Labels

# What it means for a row to hold a value.
RELATIONS = {
    r"opponents?( in (the )?final)?|opposition|opposing teams?": Predicate("be", "against {}"),
    r"venue|stadium|game site|ground|arena|circuit|site|airport": Predicate("be", "at {}"),
    r"hometown|home town|origin|country of origin|nationality|(moving )?from( club)?": Predicate("be", "from {}"),
    r"birthplace|place of birth": Predicate("be", "born in {}"),
    r"television|tv|broadcaster": Predicate("be", "shown on {}"),
    r"headquarters": Predicate("be", "based in {}"),
    r"city of license": Predicate("be", "licensed in {}"),
    PLACE_HEADERS.pattern: Predicate("be", "in {}"),
    r"state|province|county|region|continent|town|city / state|country": Predicate("be", "in {}"),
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
    r"high (points|rebounds|assists)": Predicate("had", r"{} leading in \1", r"{} led in \1"),
    r".+ classification": Predicate("had", r"{} leading the \g<0>", r"{} led the \g<0>"),
    r"pole position": Predicate("had", "{} on pole", "{} took pole position"),
    r"fastest lap": Predicate("had", "{} setting the fastest lap", "{} set the fastest lap"),
    r"leading scorer": Predicate("had", "{} leading in scoring", "{} led in scoring"),
    r"(?:major |product )?(category|class|group|zone)": Predicate("be", r"in the {} \1"),
    r"(division|sector|department|industry|segment)": Predicate("be", r"in the {} \1"),
}
# The same, when rows are people.
PERSONAL_RELATIONS = {
    r"(school / )?country|nation|(.+ / )?club team": Predicate("be", "from {}"),
    r"college|(high )?school|university": Predicate("went", "to {}"),
    r"team|club|current club": Predicate("be", "with {}"),
    r"party|political party": Predicate("be", "in the {} party"),
    r"opponents?|opposition": Predicate("played", "against {}"),
}
# The same, when rows are times, which are not "won by" or "in" anything.
TIMELINE_RELATIONS = {
    r"winners?|champions?|winning team": Predicate("be", "won by {}", "{} won"),
    r"((wo)?men'?s|mixed) (singles|doubles)": Predicate("had", r"{} winning the \g<0>", r"{} won the \g<0>"),
    r"runners?-up": Predicate("had", "{} in second place", "{} finished second"),
}
# The same, when rows are games.
FIXTURE_RELATIONS = {
    r"home team|home|host team": Predicate("be", "hosted by {}"),
    r"competition": Predicate("be", "in the {} competition"),
    r"tournament|event|championship": Predicate("be", "at {}"),
    r"surface": Predicate("be", "on {}"),
    r"method": Predicate("ended", "by {}"),
}
_BUILDING = (
    r"(stadi|estadio|stade|arena|dome|field\b|park\b|cent(er|re)|garden|oval|coliseum|bowl|ground|club|spectrum|forum)"
)
# The keys of these three are patterns for "header: value".
VALUE_RELATIONS = {
    r"nationality: (.*(ican|ian|ean|ish|ese)|german|french|dutch|swiss|greek|czech|welsh|thai|cuban|kenyan|israeli|"
    r"pakistani|iraqi|slovak|argentine)": Predicate("had", "{} nationality"),
    r"region: ((north|south|east|west|central|[- ])+(ern)?|apac|emea|na|latam)": Predicate("be", "in the {} region"),
    rf"(location|venue): .*{_BUILDING}.*": Predicate("be", "at {}"),
    r"surface: hard": Predicate("be", "on {} courts"),
    r"(venue|tournament|championship): [^,]+, [^,]+(, [^,]+)?": Predicate("be", "in {}"),
}
_RESULT, _SIDE = "(result|score|final score|outcome)", r"(venue|location|site|home ?/ ?away( game)?|h ?/ ?a( ?/ ?n)?)"
CONTEST_IDIOMS = {
    f"{_RESULT}: (w|win|won|winner|champion)": Predicate("ended", "in a win"),
    f"{_RESULT}: (l|loss|lost|runner ?- ?up)": Predicate("ended", "in a loss"),
    f"{_RESULT}: (d|draw|drew|drawn)": Predicate("ended", "in a draw"),
    f"{_RESULT}: (t|tie|tied)": Predicate("ended", "in a tie"),
    f"{_SIDE}: (h|home)": Predicate("be", "at home"),
    f"{_SIDE}: (a|away)": Predicate("be", "away"),
    f"{_SIDE}: (n|neutral)": Predicate("be", "at a neutral venue"),
}
_FATE = "(?:result|status|outcome|fate|manner of departure)"
_STATES = (
    "elected|fired|sacked|eliminated|sunk|damaged|sold|scrapped|withdrawn|preserved|demolished|closed|"
    "cancell?ed|completed|approved|rejected|shipped|delivered|returned|paid|resolved|active|inactive|pending|open"
)
IDIOMS = {
    r"(?:sex|gender): (male|female)": Predicate("be", r"\1"),
    rf"{_FATE}: (retired|resigned|withdrew|died|failed|passed|won|lost)": Predicate(r"\1", ""),
    rf"{_FATE}: re ?- ?elected": Predicate("be", "re-elected"),
    rf"{_FATE}: ((?:not )?(?:{_STATES}))": Predicate("be", r"\1"),
}
# Headers that read well as a subject: "the genre was jazz".
CATEGORIES = re.compile(
    r"type|kind|category|class|group|genre|format|status|result|outcome|language|colou?r|brand|material|engine|"
    r"chassis|entrant|constructor|team|club|partner|studio|label|network|party|religion|affiliation|nickname|"
    r"mascot|conference|league|competition|tournament|event|discipline|sport|platform|channel|method|source|"
    r"product|model|species|weather|currency|role|theme|style|plan|priority|size|grade|level|surface|venue|position"
)
FLAGS = frozenset(["yes", "no", "true", "false", "y", "n", "0", "1"])
VERDICTS = re.compile(r"result|status|outcome|fate|type|reason|manner|finish|decision")
SMALL_WORD = re.compile(r"[a-z]{1,2}|(?i:none|other|all|both|various|(did|does|not|no|has|was|is) .+)")
NICKNAME = re.compile(r"(?!the |at |vs)[\w .]+(s|sox|magic|heat|jazz|thunder)", re.I)
TAKES_THE = re.compile(
    r"united (states|kingdom|arab emirates)|usa?|uk|netherlands|philippines|bahamas|soviet union|"
    r"(czech|dominican) republic",
    re.I,
)

# Times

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
    r"[a-z]{3,}ed (to|into) .+": Predicate("be", r"\g<0>"),
}
