"""Plays a random history for one creature, and compares the server with `HpModel` after every step."""

from dataclasses import dataclass
from random import Random

from called_shots import Slot, Weapon
from called_shots.resolution.questions import Defences, Figure
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.views import HpCheck
from tests.support.clients import build_sheet
from tests.support.hp_hosts import TARGET_ID, FoundryHost, ReleasedFoundryHost, ServerHost
from tests.support.hp_model import Event, Question, Vitals

HOST_TYPES = {"server": ServerHost, "foundry": FoundryHost, "released": ReleasedFoundryHost}
STEP_WEIGHTS = {
    "fire_shot": 6,
    "override_incident": 9,
    "answer_prompts": 3,
    "start_turn": 2,
    "apply_external_event": 8,
    "type_hp": 1.5,
}
SHOTS = (("heart", 15), ("heart", 15), ("chest", 15), ("heart", 20), ("neck", 20), ("heart", 1))
"""Parts and attack rolls: plain damage, exhaustion, a loss with bleeding, bleeding, and a miss."""
AMEND_FIELDS = (
    *({"hit": False}, {"hit": True}, {"critical": True}, {"critical": False}, {"part": "chest"}),
    *({"multiplier": 0.5}, {"multiplier": 2}, {"damage": 3}, {"damage": 25}),
)


def is_undone(view):
    """Return whether the GM undid `view` itself. A bleed is also shown as undone while its shot is."""
    return view.status == "undone" and bool(view.overrides) and view.overrides[-1].kind == "undo"


@dataclass
class IncidentState:
    """What the history remembers of a shot or a bleed, to derive its event from its view."""

    needs_approval: bool
    is_overridden: bool = False
    """Whether an override of it has yet to take effect."""
    is_suspended: bool = False
    """Whether that override changes nothing until every prompt is answered."""
    wound_ids: frozenset[str] = frozenset()
    bled: dict[str, int] | None = None
    event: Event = Event()  # noqa: RUF009 - immutable


class HistoryPlayer:
    def __init__(self, client, host_type, seed, statistics):
        """`statistics` is a `Counter` for the situations that the history reaches."""
        self.client, self.random, self.statistics = client, Random(seed), statistics
        max_hp = self.random.choice((20, 35, 60))
        start = Vitals(self.random.choice((max_hp, max_hp // 2)), max_hp, self.random.choice((0, 6)))
        self.host = host_type(client, start, is_player=self.random.random() < 0.5)
        self.model, self.states, self.round, self.review = self.host.model, {}, 0, None

    async def play_steps(self, step_count):
        race_probability = self.random.choice((0, 0.7))
        await self.client.send_command(c.Configure, "hit-locations")
        await self.host.send_sheet()
        await self.start_turn()
        for name in self.random.choices(list(STEP_WEIGHTS), list(STEP_WEIGHTS.values()), k=step_count):
            await getattr(self, name)()
            is_late = self.random.random() < race_probability
            await self.host.advance_operations(self.random.randint(0, 2) if is_late else 1000)
            self.assert_totals_match()
        await self.host.advance_operations(1000)
        self.assert_totals_match()

    def assert_totals_match(self):
        view, expected = self.client.creatures[TARGET_ID], self.model.vitals
        history = "\n".join(map(str, self.model.events.values()))
        assert (view.hp, view.max_hp, view.temp_hp, view.exhaustion) == expected[:4], history
        assert view.operation or self.host.vitals == expected, history
        self.statistics.update(zero=not view.hp, maximum=view.hp == view.max_hp, race=bool(view.operation))

    # Steps

    async def fire_shot(self):
        random = self.random
        if (review := random.choice(("none", "none", "severe", "all"))) != self.review:
            self.review = review
            await self.client.send_command(c.Configure, review=review)
        part, natural = random.choice(SHOTS)
        weapon = Weapon.of(f"1d4+{random.randint(0, 12)}", "slashing", 7)
        target = self.host.build_sheet() if random.random() < 0.5 else TARGET_ID
        reply = await self.client.send_command(
            c.Shoot, build_sheet("foe"), target, weapon, part, faces={"attack": (natural, natural)}
        )
        self.states[reply.incident] = IncidentState(needs_approval=review == "all")
        await self._follow_incident(reply.incident, may_defer=True)

    async def start_turn(self):
        self.round += 1
        known_ids = set(self.client.incidents)
        await self.client.send_command(c.Turn, "fight", self.round, (Slot("slot", TARGET_ID),), 0)
        for view in list(self.client.incidents.values()):
            if view.id not in known_ids and view.outcome.impact.bled:
                self.states[view.id] = IncidentState(needs_approval=self.review == "all")
                self.statistics["bleed"] += 1
                await self._follow_incident(view.id)

    async def apply_external_event(self):
        random, vitals = self.random, self.host.vitals
        amount = random.randint(1, 22)
        events = [
            *[Event(damage=amount)] * 3,
            Event(temp_grant=amount // 2 + 1),
            Event(temp_grant=amount // 2 + 1),
            Event(temp_value=0),
            Event(max_hp=random.choice((15, 35, 70))),
            Event(exhaustion=random.choice((-1, 1, 3))),
        ]
        if vitals.is_dead:
            events += [Event(revives=True, healing=1)] * 6 + [Event(healing=amount)]
        else:
            events += [Event(healing=amount)] * 4 + [Event(restores_hp=True, temp_value=0, exhaustion=-1)]
            events += [Event(damage=amount + 10, kills=True)] * (random.random() < 0.5)
        await self.host.apply_event(random.choice(events))

    async def type_hp(self):
        await self.host.type_hp(self.random.randint(0, self.host.vitals.max_hp))

    async def answer_prompts(self):
        if open_ids := [key for key in self.states if self.client.incidents[key].prompt]:
            await self._follow_incident(self.random.choice(open_ids))

    async def override_incident(self):
        if not self.states:
            return
        random = self.random
        view = self.client.incidents[random.choice(list(self.states))]
        state, command_type, fields = self.states[view.id], c.Undo, {}
        if view.prompt and state.is_overridden:
            await self._follow_incident(view.id)
            return
        if is_undone(view):
            command_type = c.Redo
        elif view.status == "held" and random.random() < 0.7:
            command_type, state.needs_approval = c.Approve, False
        elif view.kind == "shot" and random.random() < 0.6:
            command_type, fields = c.Amend, random.choice(AMEND_FIELDS)
        state.is_overridden, state.is_suspended = True, view.status in ("held", "done")
        self.statistics[command_type.__name__] += 1
        await self.client.send_command(command_type, view.id, view.revision, **fields)
        await self._follow_incident(view.id, may_defer=True)

    # Comparison

    async def _follow_incident(self, incident_id, may_defer=False):
        """Update the model from the incident, and answer its prompts. With `may_defer`, one may stay open."""
        is_question_current = may_defer
        while True:
            view, state = self.client.incidents[incident_id], self.states[incident_id]
            question = view.prompt and view.prompt.question
            if not isinstance(question, HpCheck):
                self._apply_unasked_edits(view, state)
            may_wait = may_defer and not isinstance(question, Defences)
            if not question or (may_wait and self.random.random() < 0.25):
                return
            if isinstance(question, HpCheck):
                await self._answer_hp_check(view, state, is_question_current)
            else:
                await self.client.send_command(c.AnswerPrompt, incident_id, question.key)
            is_question_current = True

    def _apply_unasked_edits(self, view, state):
        if view.id not in self.model.events and (not view.prompt or view.outcome.rolled_damage is not None):
            self.model.add_event(Event(), view.id)
        if self._update_state(view, state):
            edits = self._collect_events()
            if state.is_overridden:
                assert self.model.find_question(edits) is None, "The server sent no hp-check."
                self.model.apply_edits(edits, "value")
            else:
                self.model.apply_play(edits)
            state.is_overridden = state.is_suspended = False

    async def _answer_hp_check(self, view, state, is_question_current):
        check = view.prompt.question
        asked = Question(check.reason, check.hp, check.alternative)
        hp = self.random.choice((check.hp, check.alternative, self.random.randint(0, check.max_hp)))
        await self.client.send_command(c.AnswerPrompt, view.id, check.key, Figure(hp))
        self._update_state(self.client.incidents[view.id], state)
        edits = self._collect_events()
        if is_question_current:
            assert asked == self.model.find_question(edits)
        self.model.apply_answer(edits, asked, hp)
        assert self.model.vitals.hp == hp or not is_question_current
        state.is_overridden = state.is_suspended = False
        self.statistics[f"{check.reason} question"] += 1

    def _update_state(self, view, state):
        """Store in `state` the part of `view.outcome` that is in effect. Return False if it is unchanged."""
        impact, is_open = view.outcome.impact, view.status == "open"
        if is_undone(view):
            state.event, state.wound_ids, state.bled = Event(), frozenset(), None
        elif state.needs_approval or (is_open and (state.is_suspended or view.outcome.rolled_damage is None)):
            return False
        elif view.status in ("open", "held"):
            state.event, state.wound_ids = Event(damage=impact.damage), frozenset()
        else:
            state.event = Event(damage=impact.damage, loss=impact.loss, exhaustion=impact.exhaustion)
            state.wound_ids, state.bled = frozenset(wound.id for wound in impact.inflicted), impact.bled
            self.statistics.update(loss=bool(impact.loss), exhaustion=bool(impact.exhaustion))
        return True

    def _collect_events(self):
        """Return the event of each incident. A bleed counts only while the shot still inflicts its wound."""
        wound_ids = set().union(*(state.wound_ids for state in self.states.values()))
        return {
            key: Event(damage=sum(hp for wound_id, hp in state.bled.items() if wound_id in wound_ids))
            if state.bled
            else state.event
            for key, state in self.states.items()
            if key in self.model.events
        }
