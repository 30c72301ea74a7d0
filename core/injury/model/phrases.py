"""The English in which a death, an amputation or a danger to life is stated or denied.

Every pattern is for lower-case text with single spaces.
"""

import re


def one_of(words: str) -> str:
    """A pattern for any of these patterns, which are set apart by spaces."""
    return "(?:" + "|".join(words.split()) + ")"


def _phrases(*patterns: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(patterns) + ")")


PERSON = one_of(
    r"""he she him her they them who both ee employees? \w*workers? \w*m[ae]n miners? operators?
    drivers? victims? contractors? persons? people helpers? labou?rers? mazdoors? fitters?
    mechanics? electricians? welders? supervisors? injured patient trainee"""
)
VERMIN = one_of(r"\w*snakes? wasps? bees? spiders? rats? insects? weeds")
OTHER = one_of(
    rf"""engines? motors? batter(?:y|ies) lamps? lights? power circuits? lines? cables? wires? phone
    radio machines? trucks? dumper loader dozer drill saw pump fan belt conveyor generator hauler
    compressor vehicle car scoop mantrip forklift unit equipment switch breaker ignition air gas
    electricity supply pressure fire flames? wind noise time permit licen[cs]e certificate tag
    training extinguisher {VERMIN} dog deer cow trees? pain back knee nerve tooth tissue skin it
    father mother wife uncle relative"""
)
"""Whatever can die, expire or be killed without anyone at the mine dying."""

AUXILIARIES = one_of(r"was were is are has have had been being got went to be then later \w+ly")
DIGIT = one_of(r"\w*fingers? fingertips? thumbs? toes? digits? pink(?:y|ie) phalan\w+ ear")
# Machines have arms and legs too, and cable comes by the foot.
_LIMB = one_of(r"(?:fore)?arms? hands? legs? foot (?<=both\s)feet") + rf"(?! of (?!the {PERSON}))"
_PART = rf"(?:{DIGIT}|{_LIMB})\b(?! ?(?:hold|grip|rail|tool|guard|brake|nail|tendon|plug|pad))"
_WHICH = one_of(
    r"""his her their the an? one two three four all both of left right tips? end top part portion
    half whole entire index middle ring little small big lower first distal \w+'s \d\w*"""
)
_SOME_PART = rf"(?:{_WHICH} )*{_PART}"
_TRUNK = r"(?:body|hand|foot|arm|leg)\b(?! ?(?:saw|rail|tool|grinder|held|knife))"
_CUTTING = one_of(r"cut cutting chopp\w+ tore torn tearing ripp\w+ shear\w+ slic\w+ blew blown")
_CUT_OFF = rf"(?:severed|(?:{_CUTTING}|pinched) (?:clean |right )?off)\b"

_FEW_WORDS = r"(?:(?!\w*nail|skin|glove)\w+ ){0,7}?"
_AFTER_PREDICATE = one_of("at on by in after when and from due near under before the inside with")
_COULD_NOT = r"(?:(?:could )?\w*not|\w+n't|failed to|unable to)"

SURE_DEATH = _phrases(
    r"fatal(?:ly|ity|ities)?\b(?! (?:risk|hazard|error|mistake|prevention))",
    r"deaths?\b(?! (?:grip|in (?:the|his|her) family|of (?:his|her) ))",
    r"deceased|demise|perished|passed away|breathed (?:his|her) last|decapitat\w+",
    r"succumb\w*\b(?! to (?:heat|exhaustion|fatigue|fumes))",
    r"(?:pronounced|declared|brought) (?:\w+ ){0,2}dead|dead bod(?:y|ies)",
    r"(?:lost|took|claimed|cost|loss of) (?:\S+ ){0,2}(?:life|lives)\b(?! ?(?:line|jacket|vest))",
    rf"{_COULD_NOT} (?:be )?(?:surviv|reviv|resuscitat)\w+",
    rf"{_COULD_NOT} (?:be saved|save (?:him|her|his life))",
    r"(?:resuscitat\w+|revive \w+|cpr) (?:\w+ ){0,2}(?:failed|unsuccessful)",
    rf"{PERSON} (?:is|was) no more(?= ?(?:[.,;]|$|{_AFTER_PREDICATE}\b))",
    r"no signs? of life|no survivors|lifeless",
    r"(?:recovered|retrieved) (?:his|her|the) bod(?:y|ies)",
    r"(?<!foreign )bod(?:y|ies) (?:was|were) (?:later )?(?:recovered|found|retrieved)",
    r"coroner|autopsy|post[ -]?mortem|mortuary|morgue",
)
MAYBE_DEATH = _phrases(
    r"(?:died|dying|expired|drowned|kill(?:ed|ing|s))\b(?! (?:down|out|off)\b)",
    # A crusher's jaws are dies.
    r"(?<!jaw )(?<!the )(?<!ing )(?<!crusher )dies\b",
    r"(?<=was found )dead\b",
    rf"(?<!stopped )dead(?= ?(?:[.,;:!]|$|{_AFTER_PREDICATE}\b))",
)
"""Said of engines and batteries as often as of people."""

NATURAL_CAUSE = _phrases(r"heart attack|natural cause|cardiac|stroke\b|aneurysm|myocardial")
VIOLENCE = _phrases(r"struck|crush|pinned|buried|electr|run over|hit\b|trapped|caught")

PART_LOST = _phrases(
    r"ampu?t\w+",
    rf"sever(?:ed|ing) (?:off )?{_SOME_PART}",
    rf"{_PART} (?:{AUXILIARIES} )*{_CUT_OFF}(?! the)",
    rf"{_PART} {_FEW_WORDS}(?:was|were|got|being|and) (?:\w+ly )?{_CUT_OFF}(?! (?:the|an?)\b)",
    rf"{_PART} (?:{AUXILIARIES} )*(?:detached|separated|cut) from (?:his|her|the) {_TRUNK}",
    rf"{_PART} (?:was|were|got) (?:\w+ly )?(?:detached|separated|chopped)\b",
    rf"{_PART} (?:\w+ ){{0,9}}{_COULD_NOT} be re-?attached",
    rf"took {_SOME_PART} off (?:at|below|above)\b",
    rf"(?:{_CUTTING}|took|taking) off {_SOME_PART}(?! (?:glove|protect))",
    rf"{_CUTTING} {_SOME_PART} off\b(?! (?:of|the|a)\b)",
    rf"(?:los[te]|losing|loss of) {_SOME_PART}",
    rf"{_PART} (?:had|has|have|needed) to be (?:surgically )?removed(?! from)",
    rf"(?:doctors?|surgeons?) (?:\w+ ){{0,2}}removed? {_SOME_PART}",
)
AT_A_JOINT = _phrases(r"(?:below|above|at) the (?:knee|elbow|wrist|ankle|shoulder)")
DISABLED = _phrases(
    r"(?<!temporarily )(?<!temporary )paraly[sz](?:ed|is|ing)(?! with)|\w+plegi\w+",
    r"permanent(?:ly)? (?:\w+ )?(?:blind\w*|disab\w+|crippled|brain damage)|never walk again",
    r"(?:went|now|left him|left her|totally|completely) blind\b",
    r"blind(?:ed)? (?:in|for) (?:one|both|life)|enucleat\w+",
    rf"(?:los[te]|losing) (?:{_WHICH} )*(?:eyes?\b(?! (?:contact|protect))|eyesight)",
    rf"los[te] (?:{_WHICH} )*(?:sight|vision) (?:in|of) (?:{_WHICH} )*eyes?\b",
    r"(?:spinal cord|spine) (?:was |is )?(?:severed|broken)",
)
LIFE_AT_RISK = _phrases(
    r"(?:no|without a|not find a) pulse|(?:not|\w+n't|stopped) breathing",
    r"cpr\b(?! (?:class|train))|cardiac arrest|electrocuted|unresponsive|non[ -]?responsive",
    r"(?:in|into) a coma|critical(?:ly)? (?:condition|injured)",
    r"life support|on (?:a )?ventilator|intensive care|icu\b",
    rf"{PERSON} (?:was|were|got) (?:\w+ly )?(?:buried(?! (?:up )?to)|engulfed|run over|crushed)",
    r"(?:ran|run|rolled) over (?:him|her|the (?:worker|employee|miner))(?= ?(?:[.,;]|$|and\b))",
)

# What may stand between a denial and the word that it denies, as in "no one was hurt or killed".
_BETWEEN = one_of(
    rf"""{PERSON} one body else was were is are be been being have has had get got getting to for of
    an? any the or nor need\w* requir\w+ result\w* in caus\w+ suffer\w* sustain\w* led prove
    injur\w+ hurt serious\w* easily well very going about involve\w* his their certain partial"""
)
_DENIAL = one_of(
    r"""no not \w+n't non never nobody none neither nor without zero near nearly almost could would
    might risk danger chance potential\w* fear\w* afraid scared thought avoid\w* prevent\w* escap\w+
    previous\w* prior old if"""
)
DENIED_BEFORE = _phrases(rf"{_DENIAL}[ -](?:{_BETWEEN} )*$")
DENIED_AFTER = re.compile(
    r" (?:was|is|were|will) (?:not (?:be )?(?:needed|necessary|required)|avoided|ruled out)"
    r"|: ?(?:no|none|nil|0)\b| (?:\w+ ){0,2}years ago"
)

_STEMS = """died dies dying dead death demise kill fatal deceas expir succumb perish drown passed
    surviv save reviv resusc life lives body bodies coroner autops mort morgue breath ampu ampt _off
    severed severing lost lose losing loss remove paral plegi blind permanent enucl pulse cpr
    respons coma critical icu intensive arrest ventilator electrocut buried engulf run_over over_h
    over_the crushed decapit walk_again detached separated chopped reattach re-attach no_more spin
    cut_from"""
STEMS = tuple(stem.replace("_", " ") for stem in _STEMS.split())
"""A piece of every phrase above. Most narratives hold none, and need no further search."""
