"""The printed handout."""

import re

from called_shots import rulebook
from called_shots.house_rules import build_handout
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.cli.offline.handout import render_html


async def test_handout_of_each_builtin_rulebook_fits_one_a4_page(browser):
    page_counts = {}
    async with await browser.new_page() as page:
        for rulebook_id in RULEBOOK_CLASSES:
            await page.set_content(render_html(build_handout(rulebook(rulebook_id))))
            pdf = await page.pdf(format="A4")
            page_counts[rulebook_id] = len(re.findall(rb"/Type /Page\b", pdf))
    assert page_counts == dict.fromkeys(RULEBOOK_CLASSES, 1)
