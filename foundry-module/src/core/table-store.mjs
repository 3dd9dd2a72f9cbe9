/** @import * as P from "../../types/protocol.js" */

/**
 * @typedef {object} TableChange
 * @property {boolean} reset The whole state was replaced, or the connection was lost.
 * @property {P.IncidentView[]} incidents
 * @property {P.CreatureView[]} creatures
 * @property {boolean} settings Whether the settings changed.
 * @property {P.Line[]} notices
 * @property {P.PublicMenu | null} [menu] The aim menu entries that changed.
 * @property {boolean} [isMenuOutdated]
 */

/** Return whether `incident` may still apply more changes. @param {P.IncidentView | undefined} incident */
export const isUnfinished = (incident) => incident?.status === "open" || incident?.status === "held";

/** Return the message ids of the damage roll of `incident` and of its extra rolls. @param {P.IncidentView} incident */
export const listDamageMessages = ({ damage_message, extra_rolls = [] }) => [
  ...(damage_message ? [damage_message] : []),
  ...extra_rolls.map(({ message }) => message),
];

/** This tab's replica of the server's table. It holds GM-only data, so it is never persisted. */
export class TableStore {
  id = "";
  serverVersion = "";
  /** Whether this tab holds the writer lease. */
  writer = false;
  /** @type {P.Settings | null} */
  settings = null;
  /** The incidents that are unfinished or have a chat card. @type {Map<string, P.IncidentView>} */
  incidents = new Map();
  /** @type {Map<string, P.CreatureView>} */
  creatures = new Map();
  /** The log position to resume from after a reconnect. @type {Pick<P.Hello, "epoch" | "after">} */
  resumeCursor = {};

  /** @type {((change: TableChange) => void)[]} */
  #listeners = [];

  /** @param {(change: TableChange) => void} listener */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /** @param {P.Outbound} frame */
  applyFrame(frame) {
    switch (frame.type) {
      case "welcome":
        this.id = frame.table;
        this.serverVersion = frame.server;
        // Without a resume, skip the existing log lines so that old notices are not shown.
        if (!frame.resumed) this.resumeCursor = { epoch: frame.epoch, after: frame.latest };
        return;
      case "state":
        this.writer = frame.writer;
        this.incidents.clear();
        this.creatures.clear();
        return this.#mergeUpdate(frame, true);
      case "ok":
        return frame.update ? this.#mergeUpdate(frame.update) : undefined;
      case "update":
      case "lines":
      case "incidents":
        return this.#mergeUpdate(frame);
    }
  }

  disconnect() {
    this.writer = false;
    this.#mergeUpdate({}, true);
  }

  /** @param {string} messageId */
  findIncidentByDamageMessage(messageId) {
    return [...this.incidents.values()].find((incident) => listDamageMessages(incident).includes(messageId));
  }

  /** @param {Omit<P.Update, "type">} update */
  #mergeUpdate(
    {
      incidents = [],
      creatures = [],
      gone: deletedIds = [],
      lines = [],
      settings,
      menu,
      menu_outdated: isMenuOutdated,
    },
    reset = false,
  ) {
    for (const incident of incidents) {
      if (isUnfinished(incident) || incident.card) this.incidents.set(incident.id, incident);
      else this.incidents.delete(incident.id);
    }
    for (const creature of creatures) this.creatures.set(creature.id, creature);
    for (const id of deletedIds) this.creatures.delete(id);
    this.settings = settings ?? this.settings;
    const newLines = lines.filter(({ n }) => n > (this.resumeCursor.after ?? 0));
    if (newLines.length) this.resumeCursor = { ...this.resumeCursor, after: newLines[newLines.length - 1].n };
    const notices = newLines.filter(({ kind }) => kind === "notice");
    for (const listener of this.#listeners) {
      listener({ reset, incidents, creatures, settings: Boolean(settings), notices, menu, isMenuOutdated });
    }
  }
}
