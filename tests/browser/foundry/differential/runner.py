"""Plays a scenario's steps in a fake world, with or without the module, and compares HP with the ledger."""

import asyncio
import json
import re
from collections import Counter
from pathlib import Path

from tests.browser.foundry.differential import scenario
from tests.browser.foundry.differential.ledger import Creature
from tests.browser.foundry.differential.scenario import Step
from tests.browser.foundry.session import FoundrySession
from tests.fakes.foundry import World, actors
from tests.fakes.foundry.pool import TIMEOUT_SECONDS

ACTION_SCRIPT = Path(__file__).with_name("actions.js").read_text(encoding="utf-8").strip().removesuffix(";")
STATE_SCRIPT = """(tokenIds) => Object.fromEntries(Object.entries(tokenIds).map(([name, id]) => {
  const { system: { attributes: { hp } }, effects, statuses } = canvas.tokens.get(id).actor;
  const effectNames = effects.map((effect) => effect.name);
  return [name, { hp: hp.value, temp: hp.temp ?? 0, effects: effectNames, statuses: [...statuses] }];
}))"""
ACCEPT_BUTTON_NAME = re.compile(r"^(HP and wound|Return \d+ HP)$")


def build_attacker(name: str) -> dict:
    items = [
        actors.build_weapon(weapon, "1d8", first_type, extra=next(extra_parts, None))
        for weapon, (first_type, *other_types) in scenario.WEAPONS.items()
        for extra_parts in [(actors.build_damage("1d6", damage_type) for damage_type in other_types)]
    ]
    for feature, (damage_type, activation) in scenario.FEATURES.items():
        damage_types = filter(None, [damage_type])
        items.append(actors.build_extra_damage(feature, "2d6", *damage_types, activation=activation))
    return actors.build_hero(name) | {"items": items}


def build_target(creature: Creature) -> dict:
    hp = {"temp": creature.temp, "dt": creature.threshold}
    traits = {"dr": {"value": creature.resistances}, "dv": {"value": creature.vulnerabilities}}
    attributes = {"ac": {"flat": scenario.ARMOR_CLASS}, "hp": hp}
    actor = actors.build_ogre(creature.name, hp=creature.hp, attributes=attributes, traits=traits)
    actor["prototypeToken"]["actorLink"] = creature.is_linked
    return json.loads(json.dumps(actor))


class ScenarioRunner:
    def __init__(self, world: World, session: FoundrySession | None) -> None:
        """With no `session`, the world has no module, and the steps of an outage do nothing."""
        self._world, self._session = world, session
        self._message_ids: dict[str, str] = {}
        self._is_server_down = False
        self.states: list[dict] = []
        """The HP, effects and statuses of all creatures, after each step that waits until idle."""

    async def play_steps(self, steps: list[Step]) -> None:
        await self._start_world()
        for index, step in enumerate(steps):
            try:
                async with asyncio.timeout(2 * TIMEOUT_SECONDS):
                    await self._play_step(index, step)
            except Exception as error:
                for earlier_index, earlier in enumerate(steps[: index + 1]):
                    error.add_note(f"{earlier_index} {earlier.user} {earlier.action} {earlier.expected_hp}")
                raise

    async def _start_world(self) -> None:
        world, session = self._world, self._session
        first_target, *other_targets = map(build_target, scenario.CREATURES)
        tokens = [world.place_token(actor) for actor in (build_attacker("Captain"), *other_targets)]
        if session:
            await session.start(build_attacker("Hero"), first_target)
            tokens += [session.hero, session.enemy]
            self._tabs = {"GM": session.gm, "Player": session.player}
        else:
            tokens += [world.place_token(build_attacker("Hero"), owner="Player")]
            tokens += [world.place_token(first_target)]
            self._tabs = {user: await world.open_tab(user) for user in ("GM", "Player")}
        self._token_ids = {world.get_source(token.uuid)["name"]: token.id for token in tokens}
        self._gm_url = self._tabs["GM"].page.url
        # All steps are in one turn, so the offer of extra damage does not depend on the machine's speed.
        world.add_combat(*tokens)
        await self._tabs["GM"].step_combat("startCombat")

    async def _play_step(self, index: int, step: Step) -> None:
        tab = self._tabs[step.user]
        match step.action["type"]:
            case "reload":
                await tab.reload()
            case "leave":
                self._world.tabs.remove(tab)
                await tab.page.goto(f"{self._world.url}/icons/blank.svg")
            case "join":
                await tab.page.goto(self._gm_url)
                await tab.wait_until_ready()
            case "startOutage" | "endOutage" | "acceptQuestions":
                if self._session:
                    await self._play_outage_step(self._session, step)
            case _:
                await self._play_page_action(index, step)
        if step.waits_until_idle:
            await self._check_state(step)

    async def _play_outage_step(self, session: FoundrySession, step: Step) -> None:
        buttons = session.gm.chat.get_by_role("button", name=ACCEPT_BUTTON_NAME)
        self._is_server_down = step.action["type"] == "startOutage"
        if self._is_server_down:
            await session.start_outage()
        elif step.action["type"] == "endOutage":
            await session.end_outage()
            # Shots at one creature resolve in order, so a question can delay later ones.
            self._question_count = step.expected_question_count
        else:
            answer_count = 0
            while await buttons.count():
                await buttons.first.dispatch_event("click")
                await session.wait_until_idle()
                answer_count += 1
            assert answer_count == self._question_count, (
                f"the GM got {answer_count} questions, expected {self._question_count}"
            )

    async def _play_page_action(self, index: int, step: Step) -> None:
        arguments = {"action": step.action, "tokenIds": self._token_ids, "messageIds": self._message_ids}
        result = await self._tabs[step.user].run_script(ACTION_SCRIPT, arguments)
        if not result:
            return
        self._message_ids[str(index)] = result["messageId"]
        if step.action["type"] == "attack":
            self._message_ids[f"card-{step.action['card']}"] = result["cardId"]
        else:
            parts = dict(sum((Counter({name: total}) for name, total in result["parts"]), Counter()))
            assert parts == step.expected_parts, f"rolled {parts}, expected {step.expected_parts}"

    async def _check_state(self, step: Step) -> None:
        if self._session:
            if not self._is_server_down:
                await self._session.wait_for_status(self._session.gm, "writer")
            await self._session.wait_until_idle()
        state = await self._tabs["Player"].page.evaluate(STATE_SCRIPT, self._token_ids)
        self.states.append(state)
        hp = {name: (state[name]["hp"], state[name]["temp"]) for name in step.expected_hp}
        assert hp == step.expected_hp, f"HP is {hp}, expected {step.expected_hp}"

    def describe_chat_log(self) -> list[tuple]:
        """Return each message's speaker, flavor, recipients, targets and rolls, without random ids."""
        descriptions = []
        for message in self._world.messages:
            targets = (message["flags"].get("dnd5e") or message.get("system", {})).get("targets", [])
            descriptions.append(
                (
                    message["speaker"].get("alias"),
                    message.get("flavor"),
                    len(message["whisper"]),
                    [(target["name"], target["ac"]) for target in targets],
                    [json.loads(roll) for roll in message["rolls"]],
                )
            )
        return descriptions
