from core.text import counted, joined, listed


def test_counts_take_their_plural():
    assert [counted(n, "row") for n in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert [counted(n, "injury", "injuries") for n in (1, 2)] == ["1 injury", "2 injuries"]


def test_a_long_list_is_cut_short():
    assert (listed("abc"), listed("abcde", most=2)) == ("a, b, c", "a, b and 3 more")


def test_parts_join_into_a_sentence():
    assert [joined("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert joined("ab", "or") == "a or b"
