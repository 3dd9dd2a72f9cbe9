"""The world's documents, and the writes that change them."""

import json
import random
import string
from copy import deepcopy
from typing import Any

Data = dict[str, Any]

ROOT_TYPES = ("Actor", "ChatMessage", "Combat", "Item", "Scene", "Setting", "User")
EMBEDDED_FIELDS = {"ActiveEffect": "effects", "Combatant": "combatants", "Item": "items", "Token": "tokens"}
ASSISTANT, OWNER = 3, 3


class WriteRejectedError(Exception):
    """A write that Foundry's server would reject."""


def generate_id() -> str:
    return "".join(random.choices(string.ascii_letters + string.digits, k=16))


def merge(target: Data, changes: Data, *, recursive: bool = True) -> Data:
    """Merge `changes` into `target`. Arrays are replaced; `-=key` deletes and `==key` replaces."""
    for key, value in changes.items():
        name = key.removeprefix("==")
        if key.startswith("-="):
            target.pop(key[2:], None)
        elif isinstance(value, dict):
            should_merge = recursive and name == key and isinstance(target.get(key), dict)
            target[name] = merge(target[name] if should_merge else {}, value)
        else:
            target[name] = deepcopy(value)
    return target


class DocumentCollection:
    """Sibling documents. Under an unlinked token they overlay those of the base actor."""

    def __init__(self, own: list[Data], inherited: list[Data] | None = None) -> None:
        self.own = own
        self.inherited = inherited or []

    def get_documents(self) -> dict[str, Data]:
        latest = {entry["_id"]: entry for entry in [*self.inherited, *self.own]}
        return {key: entry for key, entry in latest.items() if not entry.get("_tombstone")}

    def put(self, entry: Data) -> None:
        self.own[:] = {**{other["_id"]: other for other in self.own}, entry["_id"]: entry}.values()

    def remove(self, key: str) -> None:
        self.own[:] = [entry for entry in self.own if entry["_id"] != key]
        if any(entry["_id"] == key for entry in self.inherited):
            self.own.append({"_id": key, "_tombstone": True})


class DocumentStore:
    def __init__(self) -> None:
        self.documents: dict[str, list[Data]] = {name: [] for name in ROOT_TYPES}

    def get_root(self, document_type: str, key: str | None) -> Data | None:
        return next((entry for entry in self.documents[document_type] if entry["_id"] == key), None)

    def read(self, uuid: str) -> Data:
        """Return a copy of the stored source. An unlinked token's actor is its base plus its delta."""
        *path, document_type, key = uuid.split(".")
        if document_type == "Actor" and path:
            base, delta = self.read(f"Actor.{key}"), self.read(".".join(path)).get("delta", {})
            embedded = {
                field: list(
                    DocumentCollection(delta.get(field, []), base.get(field)).get_documents().values()
                )
                for field in ("items", "effects")
            }
            return merge(base, delta) | embedded
        return deepcopy(self._require_document(self._get_collection(path, document_type), document_type, key))

    def write(self, user: Data, request: Data) -> Data:
        """Apply `request` atomically as `user`, and return the event to broadcast."""
        action, document_type, options = request["action"], request["type"], request.get("options", {})
        path = request["parentUuid"].split(".") if request.get("parentUuid") else []
        entries = [entry | {"_id": entry.get("_id") or generate_id()} for entry in request["entries"]]
        if document_type == "Actor" and path:
            self._check_permission(user, action, document_type, path, entries[0])
            changes = {key: value for key, value in entries[0].items() if key != "_id"}
            merge(self._get_document(path).setdefault("delta", {}), changes)
        else:
            self._apply_changes(user, action, document_type, path, entries, options)
        if document_type == "Combatant" and "combatTurn" in options:
            self._get_document(path)["turn"] = options["combatTurn"]
        root_type, keys = (
            (path[0], path[1:2]) if path else (document_type, [entry["_id"] for entry in entries])
        )
        event = {
            "kind": "write",
            "action": action,
            "type": document_type,
            "parentUuid": request.get("parentUuid"),
        }
        event |= {"entries": entries, "options": options, "userId": user["_id"], "rootType": root_type}
        return deepcopy(event | {"roots": {key: self.get_root(root_type, key) for key in keys}})

    def build_time_request(self, seconds: float) -> Data:
        setting = next(entry for entry in self.documents["Setting"] if entry["key"] == "core.time")
        entry = {"_id": setting["_id"], "value": json.dumps(json.loads(setting["value"]) + seconds)}
        return {"action": "update", "type": "Setting", "entries": [entry]}

    def _apply_changes(
        self, user: Data, action: str, document_type: str, path: list[str], entries: list[Data], options: Data
    ) -> None:
        collection = self._get_collection(path, document_type)
        draft = DocumentCollection(list(collection.own), collection.inherited)
        for entry in entries:
            key = entry["_id"]
            if action == "create" and key in draft.get_documents():
                raise WriteRejectedError(f"The _id [{key}] already exists within the parent collection")
            current = (
                {} if action == "create" else deepcopy(self._require_document(draft, document_type, key))
            )
            self._check_permission(user, action, document_type, path, entry)
            if action == "delete":
                draft.remove(key)
            else:
                draft.put(merge(current, entry, recursive=options.get("recursive", True)))
        collection.own[:] = draft.own

    @staticmethod
    def _require_document(collection: DocumentCollection, document_type: str, key: str) -> Data:
        if (document := collection.get_documents().get(key)) is None:
            raise WriteRejectedError(f'{document_type} "{key}" does not exist!')
        return document

    def _get_document(self, path: list[str]) -> Data:
        *parent, document_type, key = path
        return self._require_document(self._get_collection(parent, document_type), document_type, key)

    def _get_collection(self, path: list[str], document_type: str) -> DocumentCollection:
        if not path:
            return DocumentCollection(self.documents[document_type])
        field = EMBEDDED_FIELDS[document_type]
        if path[-2] == "Actor" and len(path) > 2:
            delta = self._get_document(path[:-2]).setdefault("delta", {})
            return DocumentCollection(delta.setdefault(field, []), self._get_document(path[-2:]).get(field))
        return DocumentCollection(self._get_document(path).setdefault(field, []))

    def _check_permission(
        self, user: Data, action: str, document_type: str, path: list[str], entry: Data
    ) -> None:
        if user["role"] < ASSISTANT and not self._is_permitted_for_player(
            user["_id"], action, document_type, path, entry
        ):
            raise WriteRejectedError(
                f"User {user['name']} lacks permission to {action} {document_type} [{entry['_id']}]"
            )

    def _is_permitted_for_player(
        self, user: str, action: str, document_type: str, path: list[str], entry: Data
    ) -> bool:
        """Apply Foundry's default permissions for the player role."""
        stored = (
            entry
            if action == "create" or document_type == "Actor"
            else self._get_document([*path, document_type, entry["_id"]])
        )
        match document_type, action:
            case "ChatMessage", _:
                return stored["author"] == user and entry.get("author", user) == user
            case "Setting", _:
                return stored.get("user") == user
            case "User", "update":
                return entry["_id"] == user and "role" not in entry
            case "Actor", "update":
                return self._is_owner(user, entry["_id"]) and "ownership" not in entry
            case "Item" | "ActiveEffect", _ if "Actor" in path:
                return self._is_owner(user, path[path.index("Actor") + 1])
            case ("Token", "update") | ("Combatant", _):
                return self._is_owner(user, stored.get("actorId"))
            case "Combat", "update":
                owns_combatant = any(
                    self._is_owner(user, combatant.get("actorId"))
                    for combatant in stored.get("combatants", [])
                )
                return owns_combatant and entry.keys() <= {"_id", "round", "turn"}
        return False

    def _is_owner(self, user: str, actor: str | None) -> bool:
        ownership = (self.get_root("Actor", actor) or {}).get("ownership", {})
        return ownership.get(user, ownership.get("default", 0)) >= OWNER
