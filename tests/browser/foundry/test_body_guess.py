"""The body of an actor with an unknown name, from its dnd5e sheet to the GM's view."""

from tests.fakes.foundry import actors


async def test_attacks_give_an_unknown_actor_a_tentacle_and_the_guess_is_unsure(session):
    enemy = actors.build_ogre("Xyzzy", details={"type": {"value": "aberration"}})
    enemy["items"] = [actors.build_weapon("Tentacles", "2d8", "bludgeoning")]
    await session.start(enemy=enemy)
    await session.play_called_shot("tentacle-1")

    async def get_enemy_detail():
        details = (await session.send_request(type="get-creatures"))["creatures"]
        return next(detail for detail in details if detail["view"]["name"] == "Xyzzy")

    detail = await get_enemy_detail()
    assert (detail["counts"]["tentacle"], detail["body_unsure"]) == (4, True)
    await session.send_request(
        type="correct-body", creature=detail["view"]["id"], correction={"plan": "tentacled"}
    )
    assert not (await get_enemy_detail()).get("body_unsure")
