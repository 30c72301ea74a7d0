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
    mechanics? electricians? welders? supervisors? injured patient trainee khalasis? attendants?
    drillers? trammers? sirdars? occupants? explosives?\scarriers?"""
)
VERMIN = one_of(r"\w*snakes? wasps? bees? spiders? rats? insects? weeds")
OTHER = one_of(
    rf"""engines? motors? batter(?:y|ies) lamps? lights? power circuits? lines? cables? wires? phone
    radio machines? trucks? dumper loader dozer drill saw pump fan belt conveyor generator hauler
    compressor vehicle car scoop mantrip forklift unit equipment switch breaker ignition air gas
    electricity supply pressure fire flames? wind noise time permit licen[cs]e certificate tag
    training extinguisher {VERMIN} dog deer cow trees? pain back knee nerve tooth tissue skin it
    pass card deadline contract warranty subscription father mother wife uncle relative"""
)
"""Whatever can die, expire or be killed without anyone at the mine dying."""

AUXILIARIES = one_of(r"was were is are has have had been being got went to be then later \w+ly")
DIGIT = one_of(r"\w*fingers? fingertips? thumbs? toes? digits? pink(?:y|ie) phalan\w+ ear")
# Machines have arms and legs too, and cable comes by the foot.
_LIMB = one_of(r"(?:fore)?arms? hands? palm legs? limbs? foot (?<=both\s)feet")
_NOT_OF_A_THING = rf"(?! of (?!the {PERSON}))"
_NOT_A_PART = r"(?! ?(?:hold|grip|rail|tool|guard|brake|nail|tendon|plug|pad|protect|of \w+ glove))"
_NOT_A_MACHINES = r"(?<!boom )(?<!lift )(?<!swing )(?<!bucket )(?<!jack )"
_PART = rf"(?:{DIGIT}|{_NOT_A_MACHINES}{_LIMB}{_NOT_OF_A_THING})\b{_NOT_A_PART}"
_WHICH = one_of(
    r"""his her their the an? one two three four all both of left right tips? end top part portion
    half whole entire index middle ring little small big lower first distal most pointer upper
    crushed smashed injured damaged mangled badly great rt\.? lt\.? about
    approx\w* inch use \w+'s \d\w*"""
)
_SOME_PART = rf"(?:{_WHICH} )*{_PART}"
_TRUNK = r"(?:body|hand|foot|arm|leg)\b(?! ?(?:saw|rail|tool|grinder|held|knife))"
_CUTTING = one_of(
    r"cut cutting chopp\w+ tore torn tearing ripp\w+ shear\w+ slic\w+ nipp\w+ blew blown"
)
_SEVERED = r"sever(?:e?d|ing)"
_OFF = r"(?:clean |right |completely )?(?:off|away|in(?:to)? two)"
_CUT_OFF = (
    rf"(?:{_SEVERED}|dismembered|(?:{_CUTTING}|pinched|bitten) ?{_OFF})\b"
    r"(?! (?:his |her |the )?(?:\w+ )?(?:\w*nail|skin|glove|tendon|ligament|nerve)| wheel| saw)"
)
_TORN_FROM = rf"(?:detached|separated|{_CUTTING}) from (?:his|her|the) {_TRUNK}"
_END = rf"(?:tips?|end|top|half|part|portion) of {_SOME_PART}"

_FEW_WORDS = r"(?:(?!\w*nail|skin|glove)[\w'(),-]+ ){0,9}?"
_AFTER_PREDICATE = one_of("at on by in after when and from due near under before the inside with")
_COULD_NOT = r"(?:(?:could )?\w*not|\w+n't|failed to|unable to)"
_NOT_SAVED = r"(?:could not|couldn't|cannot|can't|was not|were not) (?:able to )?be saved"
_JOINT = r"(?:below|above|at|from) (?:the |his |her )?(?:knee|elbow|wrist|ankle|shoulder)"
_SURGEON = r"(?:doctors?|surgeons?) (?:\w+ ){0,2}"

SURE_DEATH = _phrases(
    r"fat[ae]l(?:l?y|ity|ities)?\b(?! (?:risk|hazard|error|mistake|prevention))",
    r"mortal(?:ly)? (?:injur|wound)\w+",
    r"deaths?\b(?! (?:grip|in (?:the|his|her) family|of (?:his|her) ))",
    r"deceased|demise|perished|pas(?:sed|t) away(?! from the)|breathed (?:his|her) last",
    r"decapitat\w+|(?<=was )doa\b",
    r"suc+umb?\w*\b(?! to (?:heat|exhaustion|fatigue|fumes))",
    r"(?:pronounced|declared|brought) (?:\w+ ){0,2}dead|dead bod(?:y|ies)",
    r"(?:lost|took|claimed|cost|loss of) (?:\S+ ){0,2}(?:life|lives)\b(?! ?(?:line|jacket|vest))",
    rf"{_COULD_NOT} (?:able to )?(?:be )?(?:surviv|reviv|resuscitat)\w+",
    rf"(?:{_COULD_NOT}|no longer) (?:\w+ ){{0,2}}alive",
    r"(?:did not|didn't) make it(?= ?(?:[.,;]|$|after\b))",
    rf"{_COULD_NOT} save (?:him|her|(?:his|her|their) li[fv]es?)",
    r"met (?:with )?(?:his|her|their) end|inquest|cremat(?:ed|ion)",
    r"(?:to|for) (?:his|the) widow|(?:his|her|mortal) remains (?:was|were)",
    r"electrocuted (?:on the spot|instantly)|(?:burn(?:t|ed)|charred) alive",
    rf"{PERSON} (?:was|were|got) blown to (?:pieces|bits)",
    rf"{_COULD_NOT} bring (?:him|her) back(?! \w)",
    r"(?:his|her) body (?:floated|surfaced|was floating)",
    r"(?:resuscitat\w+|revive \w+|cpr) (?:\w+ ){0,2}(?:failed|unsuccessful)",
    rf"(?:{PERSON}|and) (?:is|was) no more(?= ?(?:[.,;]|$|{_AFTER_PREDICATE}\b))",
    r"no signs? of life|no survivors|lifeless|corpses?",
    r"(?:recovered|retrieved) (?:(?:his|her|the) body|(?:\w+ ){1,2}bodies)",
    r"(?<!foreign )bod(?:y|ies) (?:was|were) (?:later )?(?:recovered|found|retrieved)",
    r"(?:his body was|her body was|bodies were) (?:taken|brought|dug|pulled) out",
    r"coroner|autopsy|post[ -]?mortem|mortuary|morgue",
)
MAYBE_DEATH = _phrases(
    r"(?:died|dying|expired|(?<=he )expire|drowned|kill?(?:ed|ing|s))\b(?! (?:down|out|off)\b)",
    # A crusher's jaws are dies.
    r"(?<!jaw )(?<!the )(?<!ing )(?<!crusher )dies\b",
    r"(?<=was found )dead\b",
    _NOT_SAVED,
    rf"(?<!stopped )dead(?= ?(?:[.,;:!]|$|{_AFTER_PREDICATE}\b))",
)
"""Said of engines and batteries as often as of people."""

NATURAL_CAUSE = _phrases(r"heart attack|natural cause|cardiac|stroke\b|aneurysm|myocardial")
VIOLENCE = _phrases(r"struck|crush|pinned|buried|electr|run over|hit\b|trapped|caught")

_FATES_OF_A_PART = (
    rf"(?:{AUXILIARIES} )*(?:{_CUT_OFF}(?! the)|{_TORN_FROM})",
    rf"{_FEW_WORDS}(?:was|were|got|being|and) (?:\w+ly )?{_CUT_OFF}(?! (?:the|an?)\b)",
    rf"{_FEW_WORDS}(?:{_SEVERED} (?:it|them)\b|{_CUTTING} (?:it|them) off)",
    rf"{_FEW_WORDS}was (?:later )?surgically removed",
    rf"(?:of the {PERSON} )?(?:was|were|got) (?:\w+ly )?(?:detached|separated|chopped|lost)\b",
    rf"{_FEW_WORDS}completely detached",
    rf"{_FEW_WORDS}(?:and|it|them) (?:was|were|got) (?:\w+ly )?(?:detached|separated)"
    rf"(?= ?(?:[.,;]|$|{_JOINT}|from (?:his|her|the) {_TRUNK}))",
    rf"(?:came|fell|was taken|were taken) (?:off|away) (?:completely(?! from)|{_JOINT})",
    rf"{_FEW_WORDS}{_SURGEON}(?:take|took|cut) (?:it|them) off",
    rf"(?:{_FEW_WORDS}(?:it|they|which) )?{_NOT_SAVED}",
    rf"(?:had|has|have) to be (?:cut|taken off) (?:{_JOINT}|(?:at|in|by) (?:\w+ ){{0,2}}hospital)",
    rf"{_FEW_WORDS}(?:only (?:a|the) stump|stump (?:is|was) left)",
    r"(?:was|were|got) (?:(?:pulled|taken) off by|removed (?:at the|in) hospital)",
    rf"(?:\w+ ){{0,9}}{_COULD_NOT} be re-?attached",
    r"(?:had|has|have|needed) to be (?:surgically )?removed(?! from)",
)
PART_LOST = _phrases(
    rf"{_PART},? (?:{'|'.join(_FATES_OF_A_PART)})",
    r"ampu?t\w+",
    rf"{DIGIT} (?:came|fell) off(?= ?(?:[.,;]|$|(?:and|along|with|in|inside|at)\b))",
    rf"{_CUTTING} {_SOME_PART} (?:clean|right) through",
    rf"{_SEVERED} (?:off )?{_SOME_PART}",
    rf"{_END} (?:{AUXILIARIES} )*(?:removed(?! from)|missing|came off)",
    rf"(?:was|is) missing {_SOME_PART}",
    rf"{_COULD_NOT} save {_SOME_PART}",
    rf"took {_SOME_PART} off(?= ?(?:[.;]|$|(?:at|below|above)\b))",
    rf"took (?:\w+ of )(?:{_WHICH} )*{DIGIT}\b(?! (?:off|out))",
    rf"{DIGIT},? (?:and )?(?:removing|taking off|cutting off) the (?:tip|end)\b(?! of the)",
    rf"(?:(?:{_CUTTING}|took|taking|pull\w+|pinch\w+) ?off|{_CUTTING} away) {_SOME_PART}"
    r"(?! (?:glove|protect))",
    rf"{_CUTTING} {_SOME_PART} off\b(?! (?:of|the|a)\b)",
    rf"(?:los[te]|losing|loss of) {_SOME_PART}",
    rf"{_SURGEON}removed? {_SOME_PART}",
)
AT_A_JOINT = _phrases(_JOINT)
PART_NOT_SAVED = _phrases(rf"{_PART},? (?:{_FEW_WORDS}(?:it|they|which) )?$")
"""What stands before "could not be saved" when it is said of a limb."""
DISABLED = _phrases(
    r"(?<!temporarily )(?<!temporary )paraly[sz](?:ed|is|ing)(?! with)|\w+plegi\w+",
    r"permanent(?:ly)? (?:\w+ )?(?:blind\w*|disab\w+|crippled|brain damage)|never walk again",
    r"(?:went|became|now|left him|left her|totally|completely) blind\b",
    r"blind(?:ed)? (?:in|for) (?:one|both|life)|enucleat\w+",
    r"(?<=the )eye had to be removed",
    rf"(?:los[te]|losing|loss of) (?:{_WHICH} )*(?:eyes?\b(?! (?:contact|protect))|eyesight)",
    rf"los[te] (?:{_WHICH} )*(?:sight|vision) (?:in|of) (?:{_WHICH} )*eyes?\b",
    r"(?:spinal cord|spine) (?:was |is )?(?:severed|broken)",
)
LIFE_AT_RISK = _phrases(
    r"(?:no|without a|not find a) pulse|(?:not|\w+n't|stopped) breathing",
    r"cpr\b(?! (?:class|train))|cardiac arrest|electrocuted|unresponsive|non[ -]?responsive",
    r"heart (?:had )?stopped|never (?:woke|regained consciousness)",
    rf"(?:{PERSON}|and) (?:(?:was|were|got) )?(?:suffocated|asphyxiated|smothered(?! the| it))",
    r"(?:in|into) a coma|critical(?:ly)? (?:condition|injured)",
    r"life support|on (?:a )?ventilator|intensive care|icu\b",
    rf"{PERSON} (?:was|were|got) (?:\w+ly )?(?:buried(?! (?:up )?to)|engulfed|run over|crushed)",
    r"(?:ran|run|rolled) over (?:him|her|the (?:worker|employee|miner))(?= ?(?:[.,;]|$|and\b))",
)

# What may stand between a denial and the word that it denies, as in "no one was hurt or killed".
_BETWEEN = one_of(
    rf"""{PERSON} one body else was were is are be been being have has had get got getting to for of
    an? any the or nor need\w* requir\w+ result\w* in caus\w+ suffer\w* sustain\w* led prove
    injur\w+ hurt serious\w* easily well very going about involve\w* his their certain partial
    from fingers?"""
)
_DENIAL = one_of(
    r"""no not \w+n't non never nobody none neither nor without zero near nearly almost could would
    might risk danger chance potential\w* fear\w* afraid scared thought avoid\w* prevent\w* escap\w+
    previous\w* prior old if year's"""
)
DENIED_BEFORE = _phrases(rf"{_DENIAL}[ -](?:{_BETWEEN} )*$", r"no (?:\w+,? ){1,3}n?or $")
DENIED_AFTER = re.compile(
    r" (?:was|is|were|will) (?:not (?:be )?(?:needed|necessary|required)|avoided|ruled out)"
    r"|: ?(?:no|none|nil|0)\b| (?:\w+ ){0,2}years ago"
)


def _stems(stems: str) -> frozenset[str]:
    return frozenset(stem.replace("_", " ") for stem in stems.split())


# A piece of every phrase of its kind. Most narratives hold none, and need no further search.
DEATH_STEMS = _stems(
    """die dying dea demise kil fatal fatel corpse alive make_it deceas expir sucum succum perish
    drown ed_away t_away surviv save reviv resusc life lives body bodies coroner autops mort morgue
    his_last her_last decapit no_more doa his_end her_end their_end inquest cremat widow remains
    electrocut to_pieces to_bits him_back her_back"""
)
LOSS_STEMS = _stems(
    """ampu ampt _off cutoff away severd severed severing lost _lose losing loss paral plegi blind
    permanent enucl walk_again detached separated chopped reattach re-attach spinal spine n_from_h
    ed_from_h ed_from_the n_from_the cut_from in_two into_two dismember missing save removed
    to_remove removing_the_tip removing_the_end took stump be_cut clean_through right_through"""
)
PART_STEMS = _stems(
    "finger thumb toe digit pink phalan ear arm hand palm leg limb foot feet ampu ampt"
)
RISK_STEMS = _stems(
    """pulse cpr respons coma critical icu intensive arrest ventilator electrocut buried engulf
    breathing life n_over d_over crushed heart never suffocat asphyx smother"""
)
