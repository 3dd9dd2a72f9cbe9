"""A creature's page, and the body diagram."""

from playwright.async_api import expect

from called_shots.model.bodies import BODIES
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet, build_sheet


async def get_ogre_detail(gm):
    return (await gm.send_command(c.GetCreatures, ("ogre",))).creatures[0]


async def test_wound_is_added_retimed_replaced_and_cured_manually(gm, console):
    await gm.send_command(c.Seen, (build_ogre_sheet(),))
    region = await console.open_creature("Ogre")
    await region.get_by_role("radio", name="Left leg").click()
    await console.get_button("Add wound").click()
    await console.submit_dialog("Add wound", {"Wound": "leg-hurt", "Lasts": "2 rounds"})
    await expect(region.get_by_role("radio", name="Left leg, hurt")).to_be_checked()
    await expect(console.get_wound("Hurt leg")).to_contain_text("2 rounds")
    await console.get_button("Set time").click()
    await console.submit_dialog("Save", {"Time left": 3, "Unit": "minutes"})
    await expect(console.get_wound("Hurt leg")).to_contain_text("3 minutes")
    await console.get_button("Change").click()
    await console.submit_dialog("Change", {"Wound": "leg-maimed"})
    await expect(console.get_wound("Maimed leg")).to_contain_text("Until cured")
    await console.get_button("Cure").click()
    await expect(region).to_contain_text("No wounds")
    await expect(console.page.get_by_role("region", name="History").get_by_role("article")).to_have_count(4)


async def test_unsure_body_is_marked_until_a_plan_is_chosen(gm, console):
    await gm.send_command(c.Seen, (build_sheet("x", "Xyzzy", name="Xyzzy", type="fiend", attacks=("Bite",)),))
    region = await console.open_creature("Xyzzy")
    await expect(region).to_contain_text("This guess is unsure")
    await gm.send_command(c.CorrectBody, "x", c.Correction("reptile"))
    await expect(region).not_to_contain_text("This guess is unsure")


async def test_wounds_are_healed_and_treated(gm, console):
    await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(20, 20), damage=(1, 1), save=1, actions=1)
    await gm.send_command(c.AddWound, "ogre", "arm-useless", "left-arm")
    await console.open_creature("Ogre")
    await console.get_button("Heal").click()
    await console.submit_dialog("Heal", {"HP healed": 2, "Restoring spell": "lesser-restoration"})
    await gm.wait_until(lambda: gm.get_wound_names() == ["Maimed leg"])
    assert gm.creatures["ogre"].hp == 55
    for _ in range(4):  # treatment takes 1d4 actions
        if (await get_ogre_detail(gm)).view.wounds:
            await console.get_button("Treat").click()
            await console.submit_dialog("Treat", {"Who spends the action": "ogre", "Dice showing": 20})
    await expect(console.get_wound("Maimed leg")).to_be_hidden()


async def test_part_hp_is_set(gm, console):
    await gm.send_command(c.Configure, rules="limb-hp")
    await gm.send_command(c.Seen, (build_ogre_sheet(),))
    region = await console.open_creature("Ogre")
    await region.get_by_role("button", name="Left arm").click()
    await console.dialog.get_by_role("spinbutton").fill("1")
    await console.submit_dialog("Save")
    assert [part.hp for part in (await get_ogre_detail(gm)).parts if part.id == "left-arm"] == [1]


async def test_body_correction_and_exceptions_are_saved(gm, console):
    await gm.send_command(c.Seen, (build_ogre_sheet(), HERO))
    region = await console.open_creature("Ogre")
    await console.get_button("Prepare creature").click()
    await console.dialog.get_by_text("Number of each part").click()
    await console.dialog.get_by_role("spinbutton", name="Head").fill("2")
    await console.fill_fields({"Body plan": "dragon", "New part": "Weak scale"})
    await console.get_button("Add").click()
    await expect(console.dialog.get_by_label("Hidden from players")).to_be_checked()
    await console.submit_dialog("Save")
    for part in ("Right head", "Left wing", "Weak scale"):
        await expect(region.get_by_role("radio", name=part)).to_be_visible()
    await console.get_button("Prepare creature").click()
    await console.get_button("Clear all").click()
    await expect(console.dialog.get_by_role("radio", name="Left arm")).to_be_visible()
    await console.submit_dialog("Save")
    await expect(region.get_by_role("radio", name="Left arm")).to_be_visible()
    await console.fill_fields({"No called shots against it": True})
    await console.page.reload()
    await expect(region.get_by_label("No called shots against it")).to_be_checked()


async def test_arrow_keys_move_through_the_diagram(gm, console):
    await gm.send_command(c.Seen, (build_ogre_sheet(),))
    region = await console.open_creature("Ogre")
    await region.get_by_role("radio", name="Head").focus()
    for part in ("Left eye", "Right eye"):
        await console.page.keyboard.press("ArrowDown")
        await expect(region).to_contain_text(f"{part}: whole")
        await expect(region.get_by_role("radio", name=part)).to_be_focused()


async def test_every_part_of_every_body_is_clickable(console):
    bodies = {
        plan: [
            {"id": part.id, "kind": kind, "name": part.id}
            for kind in body.counts
            for part in body.get_parts(kind)
        ]
        for plan, body in BODIES.items()
    }
    bodies["crowded"] = [{"id": f"eye-{n}", "kind": "eye", "name": "eye"} for n in range(1, 41)]
    unreachable = await console.page.evaluate(
        """async (bodies) => {
          const { createBodyDiagram } = await import("./shared/body-diagram.mjs");
          return Object.entries(bodies).flatMap(([plan, parts]) => {
            const svg = createBodyDiagram({ plan, parts });
            svg.style.width = "400px";
            document.body.replaceChildren(svg);
            return parts.filter(({ id }) => {
              const group = svg.querySelector(`[data-part="${id}"]`);
              const { x, y, width, height } = group.getBoundingClientRect();
              const grid = Array.from({ length: 100 }, (_, i) => [(i % 10) / 10, Math.floor(i / 10) / 10]);
              const hits = grid.map(([a, b]) => document.elementFromPoint(x + a * width, y + b * height));
              return !hits.some((element) => group.contains(element));
            }).map(({ id }) => `${plan} ${id}`);
          });
        }""",
        bodies,
    )
    assert unreachable == []
