import random
import re
import tomllib

import pytest

from core.injury.text.hindi.glossary import FOLDER, english_words
from core.injury.text.hindi.spelling import latin_keys, normalised, romanised
from core.injury.text.hindi.translator import STANDARD, Reading, Translator


def english(narrative):
    return STANDARD.read(narrative).english


@pytest.mark.parametrize(
    ("expected", "narratives"),
    [
        (
            "rock fell on head",
            ["सिर पर पत्थर गिरा", "sir par patthar gira", "Sar pe pathar gira", "sir par rock gira"],
        ),
        (
            "fracture in left hand thumb",
            ["बाएँ हाथ के अँगूठे में फ़्रैक्चर", "बायें हाथ के अंगुठे मे फ्रेक्चर", "lt hath ke anguthe me #"],
        ),
        (
            "while cutting belt knife slipped",
            ["बेल्ट काटते समय चाकू फिसल गया", "belt katte waqt chaku phisal gya"],
        ),
        ("2 worker drowned", ["२ मज़दूर डूब गये", "2 majdoor doob gaye"]),
        ("fell on knee", ["घुटने के बल जा गिरा", "ghutnon par gira"]),
        (
            "his finger end pinched between belt and wheel",
            ["उसकी उंगली का सिरा बेल्ट और पहिये के बीच दबा"],
        ),
        ("pain in abdomen", ["पेट में दर्द", "pet me pain"]),
    ],
)
def test_every_script_and_spelling_reads_alike(expected, narratives):
    assert [english(narrative) for narrative in narratives] == [expected] * len(narratives)


@pytest.mark.parametrize(
    "narrative",
    [
        "He cut his hand on the band saw, and a pair of gloves was ruined.",
        "A rock hit me on the hard hat. The Volvo loader was in #3 entry, with 200# of mud on it.",
        "EE STRAINED HIS BACK PER DR. MARTIN'S NOTE; teh pain began at 10:30",
        "Sir, the mazdoor slipped at the café.",
        "",
    ],
)
def test_plain_english_passes_unchanged(narrative):
    assert STANDARD.read(narrative) == Reading(narrative)


@pytest.mark.parametrize(
    ("narrative", "expected"),
    [
        ("Leg pressed betn tubs. # rt. tibia", "Leg pressed between tubs. fracture right tibia"),
        ("m/c opr c/o pain, FA given", "machine operator complained of pain, first aid given"),
        ("L/E me dust gaya", "dust went in left eye"),
        ("X ray shows hairline #", "X ray shows hairline fracture"),
        ("Hurt lt hand at belt # 4", "Hurt left hand at belt # 4"),
        ("He fell from the ladder, behosh", "He fell from the ladder, unconscious"),
    ],
)
def test_shorthand_and_a_lone_hindi_word_are_read_in_english(narrative, expected):
    assert english(narrative) == expected


@pytest.mark.parametrize(
    ("narrative", "expected"),
    [
        ("किसी को कोई चोट नहीं आई", "no injuries"),
        ("kisi ko chot nhi lagi", "no injuries"),
        ("किसी के घायल होने की सूचना नहीं है", "no one was injured"),
        ("हड्डी नहीं टूटी", "no fracture"),
        ("एक्स-रे में फ्रैक्चर नहीं मिला", "no fracture found"),
        ("किसी की मौत नहीं हुई", "no death"),
        ("saans nahi chal rahi", "not breathing"),
        ("गाड़ी रुक नहीं सकी", "not stopped"),
        ("उंगली कटकर अलग नहीं हुई", "not amputated"),
        ("न फिसला न गिरा", "not slipped not fell"),
    ],
)
def test_a_negation_stands_before_what_it_denies(narrative, expected):
    assert expected in english(narrative)


@pytest.mark.parametrize(
    ("narrative", "is_amputation"),
    [
        ("उंगली कटकर अलग हो गई", True),
        ("ungli kat ke alag ho gayi", True),
        ("finger machine me aa gayi aur alag ho gayi", True),
        ("उंगली का ऊपरी हिस्सा कट कर गिर गया", True),
        ("डॉक्टर को पैर काटना पड़ा", True),
        ("उंगली कट गई", False),
        ("केबल कटकर अलग हो गया और हाथ पर लगा", False),
        ("उंगली का नाखून उखड़ गया", False),
        ("hath se pipe alag ho gaya", False),
    ],
)
def test_only_a_limb_that_comes_off_is_amputated(narrative, is_amputation):
    assert ("amputated" in english(narrative)) is is_amputation


@pytest.mark.parametrize(
    ("narrative", "is_death"),
    [
        ("driver mar gaya", True),
        ("उसने रास्ते में दम तोड़ दिया", True),
        ("mazdoor khatam ho gaya", True),
        ("truck ne takkar mar di", False),
        ("hathoda mara", False),
        ("बैटरी खत्म हो गई", False),
    ],
)
def test_a_death_is_told_from_words_that_look_like_one(narrative, is_death):
    assert ("died" in english(narrative)) is is_death


def test_an_unknown_word_is_marked_and_never_read_as_the_english_that_it_sounds_like():
    reading = STANDARD.read("बाएं हाथ पर किल्ड का डेथली टुकड़ा गिरा और सूजन आ गई")
    assert (reading.unknown, reading.readable) == (("किल्ड", "डेथली"), True)
    assert "[किल्ड?]" in reading.marked
    assert reading.english.isascii()
    assert not re.search("death|kill", reading.english)


@pytest.mark.parametrize("narrative", ["শ্রমিকের পায়ে পাথর পড়েছে", "कविता सुनहरी और मिठाई मीठी है"])
def test_too_many_unknown_words_make_it_unreadable(narrative):
    reading = STANDARD.read(narrative)
    assert not reading.readable
    assert reading.unknown[0] in reading.refusal


def test_own_terms_come_first_and_behave_like_their_english():
    own = Translator(
        {"चिमटी": "finger", "Kabada": "scrap", "G.D.": "gas detector", "टब": "mine car"}
    )
    assert own.read("chimti kat kar alag ho gayi").english == "finger amputated"
    assert own.read("टब से kabada गिरा").english == "scrap fell from mine car"
    assert own.read("The G.D. fell on his foot").english == "The gas detector. fell on his foot"
    assert STANDARD.read("चिमटी दब गई").unknown == ("चिमटी",)


@pytest.mark.parametrize(
    ("devanagari", "typed"),
    [("फिसलने", "phisalne"), ("घुटना", "ghutna"), ("खिंचाव", "khinchaw"), ("खंभा", "khambha")],
)
def test_a_word_has_one_key_in_both_scripts(devanagari, typed):
    assert latin_keys(romanised(devanagari))[1] == latin_keys(typed)[1]


def test_any_jumble_of_the_glossarys_words_is_read_as_english_alone():
    tables = tomllib.loads((FOLDER / "hindi.toml").read_text("utf-8"))
    words = [word for table in tables.values() for key in table for word in key.split()]
    words += [romanised(normalised(word)) for word in words[::3]] + sorted(english_words())[::30]
    words += [*"#।,.्ं़\n/'", "\u200d", "3.5", "का", "नहीं", "कर", "और"] * 40
    generator = random.Random(0)
    for _ in range(1500):
        reading = STANDARD.read("हाथ " + " ".join(generator.choices(words, k=8)))
        assert not re.search("[क-ह]", reading.english)
        assert all(f"[{word}?]" in reading.marked for word in reading.unknown)
