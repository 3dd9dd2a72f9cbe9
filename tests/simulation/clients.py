"""The simulated console GM and viewer. Both reconnect after any disconnection."""

from msgspec import json

from called_shots import Creature
from called_shots.resolution.questions import Choice, Figure, Picked
from called_shots.rulebooks.limbs import LimbRulebook
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.runtime.table_host import BACKLOG_LINE_COUNT
from tests.simulation.server import FakeConnection

AMEND_FIELDS = (
    *({"hit": False}, {"hit": True}, {"critical": True}, {"critical": False}, {"ac_bonus": 5}),
    *({"multiplier": 0.5}, {"multiplier": 2}, {"damage": 17}, {"part": "plain"}, {"pass_save": True}),
)


class SimulatedClient:
    def __init__(self, token):
        self.token, self.connection, self.is_disconnected = token, None, True

    def connect(self, services, **resume_cursor):
        if self.connection:
            self.connection.session.close()
        self.is_disconnected, self.connection = False, FakeConnection(services, self._handle_frame_or_close)
        self.connection.send_to_server(json.encode(c.Hello(PROTOCOL, self.token, **resume_cursor)))

    def _handle_frame_or_close(self, frame):
        if isinstance(frame, int):
            self.is_disconnected = True
        else:
            self.handle_frame(frame)


class ViewerClient(SimulatedClient):
    def __init__(self, token):
        super().__init__(token)
        self.frames, self.line_numbers, self.epoch = [], [], None
        self.is_awaiting_backlog = False

    def connect(self, services):
        super().connect(services, epoch=self.epoch, after=self.line_numbers[-1] if self.line_numbers else 0)

    def handle_frame(self, frame):
        self.frames.append(frame)
        fields = json.decode(frame)
        if fields["type"] == "welcome" and fields["epoch"] != self.epoch:
            self.epoch = fields["epoch"]
            self.line_numbers = list(range(1, fields["latest"] - BACKLOG_LINE_COUNT + 1))
            self.is_awaiting_backlog = True
        if numbers := [line["n"] for line in fields.get("lines", ())]:
            if self.is_awaiting_backlog:  # corrections extend a backlog to earlier lines
                del self.line_numbers[numbers[0] - 1 :]
            self.line_numbers, self.is_awaiting_backlog = self.line_numbers + numbers, False


class GmClient(SimulatedClient):
    def __init__(self, token, random, sheets):
        super().__init__(token)
        self.random, self.creature_ids = random, [sheet.id for sheet in sheets]
        self.sent_commands, self.pending_commands, self.acknowledged_ids = [], {}, set()
        self.incident_ids = {}
        """An ordered set of the incident ids received."""
        self.last_overridden_id, self.revealed_incidents = None, []

    def connect(self, services):
        super().connect(services)
        for data in list(self.pending_commands.values()):
            self.connection.send_to_server(data)

    def handle_frame(self, frame):
        frame = json.decode(frame)
        if frame.get("code") != "storage":
            self.pending_commands.pop(frame.get("id"), None)
        if frame["type"] == "ok":
            self.acknowledged_ids.add(frame["id"])
        self.incident_ids |= {
            incident["id"]: None for incident in (frame.get("update") or frame).get("incidents", ())
        }

    def send_command(self, command_type, *values, **fields):
        command_id = f"gm{len(self.sent_commands)}"
        if issubclass(command_type, c.Override):
            fields["reason"] = "SECRET reason"
        self.sent_commands.append(data := json.encode(command_type(command_id, *values, **fields)))
        self.pending_commands[command_id] = data
        self.connection.send_to_server(data)

    def send_random_command(self, processor, repeat_target):
        """Send one random command. With `repeat_target`, override the last overridden incident."""
        random, state = self.random, processor.state
        pending_incidents = [
            incident
            for incident in state.incidents.list_active()
            if incident.pending_prompt or incident.status == "held"
        ]
        known_ids = [key for key in self.incident_ids if state.incidents.get(key)]  # a restore discards some
        sample = random.random()
        if repeat_target and self.last_overridden_id in known_ids:
            self._override_incident(state.incidents[self.last_overridden_id])
        elif sample < 0.08:
            self.connection.send_to_server(random.choice(self.sent_commands))  # Retry a command of any age.
        elif sample < 0.25 or not known_ids:
            self._edit_wounds(processor)
        elif sample < 0.5 and pending_incidents:
            self._resolve_incident(random.choice(pending_incidents))
        else:
            self.last_overridden_id = random.choice(known_ids[-2:] if sample > 0.8 else known_ids)
            self._override_incident(state.incidents[self.last_overridden_id])

    def resolve_remaining_incidents(self, state):
        """Resolve the incidents that have no timeout: held, or waiting for damage or for the GM."""
        for incident in state.incidents.list_active():
            prompt = incident.pending_prompt
            if incident.status == "held":
                self.send_command(c.Approve, incident.id, incident.revision)
            elif prompt and prompt.to == "damage":
                self.send_command(c.DropIncident, incident.id)
            elif prompt and prompt.to == "gm" and prompt.due is None:
                self._answer_prompt(incident)

    def _resolve_incident(self, incident):
        random = self.random
        if not incident.pending_prompt:
            self.send_command(random.choice((c.Approve, c.Veto)), incident.id, incident.revision)
        elif random.random() < 0.1:
            self.send_command(c.DropIncident, incident.id)
        else:
            self._answer_prompt(incident)

    def _answer_prompt(self, incident):
        random, question, answer = self.random, incident.pending_prompt.question, None
        if isinstance(question, Choice):
            answer = Picked(random.choice(list(question.options)))
        elif isinstance(question, HpCheck):
            other_hp = max(0, question.hp + random.randint(-5, 5))
            answer = random.choice((None, Figure(question.alternative), Figure(other_hp)))
        self.send_command(c.AnswerPrompt, incident.id, question.key, answer)

    def _override_incident(self, incident):
        random, reference = self.random, (incident.id, incident.revision)
        if incident.private and random.random() < 0.25:
            self.revealed_incidents.append(incident)
            self.send_command(c.Reveal, *reference)
        elif incident.status == "undone":
            self.send_command(c.Redo, *reference)
        elif incident.verdict == "vetoed" and random.random() < 0.5:
            self.send_command(c.Approve, *reference)
        elif incident.message and random.random() < 0.55:
            self.send_command(c.Amend, *reference, **random.choice(AMEND_FIELDS))
        else:
            self.send_command(c.Undo, *reference)

    def _edit_wounds(self, processor):
        random, rules = self.random, processor.rulebooks.get_rulebook(processor.state.table_record.settings)
        record = processor.state.creatures.get(random.choice(self.creature_ids))
        if record and isinstance(rules, LimbRulebook) and random.random() < 0.5:
            part = random.choice(rules.aims(Creature.of(record.sheet.stats))).part
            self.send_command(c.SetPartHp, record.id, part.id, random.choice((0, 1, 4)))
        elif record and record.wounds and random.random() < 0.4:
            wound = random.choice(record.wounds).id
            if random.random() < 0.5:
                self.send_command(c.RemoveWound, record.id, wound)
            else:
                self.send_command(c.RetimeWound, record.id, wound, random.choice((6, 60, None)))
        elif record:
            part = random.choice(("head", "leg", "arm", None))
            self.send_command(
                c.AddWound, record.id, random.choice(list(rules.wounds)), part, damage=5, dice="1d4"
            )
