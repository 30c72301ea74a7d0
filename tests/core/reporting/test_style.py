from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import MineRiskError
from core.reporting.charts.style import figure_pixels, save_figure
from core.reporting.palette import DARK, LIGHT, channels, contrast


def draw(figure, _palette):
    figure.subplots().bar([r"$\broken{$", "खदान"], [1, 2])


def test_threads_do_not_mix_up_their_palettes_and_dollars_are_not_maths():
    palettes = [LIGHT, DARK] * 2
    with ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda p: figure_pixels(draw, (3, 2), p, 50), palettes))
    assert [tuple(p[0, 0, :3]) for p in pictures] == [channels(p.surface) for p in palettes]


def test_the_suffix_picks_the_format(tmp_path):
    save_figure(draw, tmp_path / "a.PNG", (3, 2))
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(MineRiskError, match="neither"):
        save_figure(draw, tmp_path / "a.gif")


@pytest.mark.parametrize("palette", [LIGHT, DARK], ids=["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks(palette):
    inks = (
        palette.text,
        palette.muted,
        palette.accent,
        palette.good,
        palette.warning,
        palette.danger,
    )
    pairs = [(ink, ground) for ink in inks for ground in (palette.surface, palette.window)]
    pairs += [(palette.ink_on(fill), fill) for fill in palette.classes]
    pairs += [(palette.on_accent, palette.accent)]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []
