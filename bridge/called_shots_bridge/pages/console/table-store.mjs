/** The console's replica of its table: the pending incidents, the tail of the log and cached query replies. */

/** @import * as P from "protocol" */
/** @import { SocketClient, Reply, Request } from "../../shared/socket-client.mjs" */
/** @import { PageStatus } from "../lib/connection.mjs" */
import { RequestError } from "../../shared/socket-client.mjs";
import { connectToServer } from "../lib/connection.mjs";
import { t } from "../lib/i18n.mjs";
import { trimLines } from "../lib/log-lines.mjs";
import { DEFAULT_STREAM_SETTINGS } from "../stream/viewer-store.mjs";
import { scheduleRender, setUrlParameter } from "./ui/render-loop.mjs";

const MAX_LINES = 100;
const MAX_CACHED_REPLIES = 100;
const IDS_PER_QUERY = 100;

/** The values that the server omits. @type {Required<Omit<P.Settings, "edition">>} */
const DEFAULT_TABLE_SETTINGS = {
  rules: "",
  options: {},
  prompt_seconds: 60,
  review: "severe",
  paused: false,
  who_may_aim: "everyone",
  trigger_targets: "everyone",
  presets: {},
  language: "en",
  players_see_odds: false,
};

/** @param {P.IncidentView} incident */
export const isPending = ({ status }) => status === "open" || status === "held";

class ConsoleStore {
  /** @type {PageStatus | "unpaired"} */
  status = "unpaired";
  /** Whether the first `state` frame has arrived. */
  isReady = false;
  id = "";
  title = "";
  /** Whether this browser has the host credential, which requests that affect the whole server need. */
  isHost = false;
  settings = DEFAULT_TABLE_SETTINGS;
  stream = DEFAULT_STREAM_SETTINGS;
  /** Oldest first. @type {P.RecordingMark[]} */
  marks = [];
  /** The bearer token for the HTTP API. */
  token = "";
  isFoundryOnline = false;
  /** Oldest first. @type {P.Line[]} */
  lines = [];
  /** Pending incidents and those that `lines` refer to. @type {Map<string, P.IncidentView>} */
  incidents = new Map();
  /** Running combats. @type {Map<string, P.CombatView>} */
  combats = new Map();
  /** The latest progress report of a simulation. @type {P.Progress | undefined} */
  progress;

  /** @type {SocketClient | undefined} */
  #client;
  #lineLimit = MAX_LINES;
  /** Incremented whenever a cached reply may be stale. */
  #cacheVersion = 0;
  /** @type {Map<string, { version: number, isLoading?: boolean, reply?: any, error?: unknown }>} */
  #replyCache = new Map();

  /** @param {string} token @param {string} [tableId] @param {() => void} [onUnauthorised] */
  connect(token, tableId, onUnauthorised) {
    this.token = token;
    this.#client = connectToServer(
      token,
      {
        onFrame: (frame) => this.#applyFrame(frame),
        onStatus: (status) => {
          this.status = status;
          if (status === "unauthorised") onUnauthorised?.();
          scheduleRender();
        },
      },
      tableId,
    );
    this.status = "connecting";
    scheduleRender();
  }

  reconnectNow() {
    this.#client?.retryNow();
  }

  /** Send a command or a query.
   * @template {Request} M @param {M} message @returns {Promise<Reply<M["type"]>>} */
  send(message) {
    return this.#client?.request(message) ?? Promise.reject(new RequestError("down"));
  }

  /**
   * Return the cached reply to `query`, or an empty entry while it loads. Call it while rendering: the
   * query is sent again by the first call after the table changes.
   * @template {Request} M @param {M} query @returns {{ reply?: Reply<M["type"]>, error?: unknown }}
   */
  watchQuery(query) {
    const key = JSON.stringify(query);
    const entry = this.#replyCache.get(key) ?? { version: -1 };
    this.#replyCache.delete(key);
    this.#replyCache.set(key, entry);
    for (const evictedKey of [...this.#replyCache.keys()].slice(0, -MAX_CACHED_REPLIES))
      this.#replyCache.delete(evictedKey);
    if (!entry.isLoading && entry.version !== this.#cacheVersion) {
      Object.assign(entry, { isLoading: true, version: this.#cacheVersion });
      this.send(query)
        .then(
          (reply) => Object.assign(entry, { isLoading: false, reply, error: undefined }),
          (error) => Object.assign(entry, { isLoading: false, reply: undefined, error }),
        )
        .then(scheduleRender);
    }
    return entry;
  }

  /** Mark every cached reply as stale, or only those to queries of `types`. @param {string[]} [types] */
  invalidateQueries(types) {
    if (!types) this.#cacheVersion++;
    for (const [key, entry] of this.#replyCache)
      if (types?.includes(JSON.parse(key).type)) entry.version = -1;
    scheduleRender();
  }

  /** Creatures that are wounded, in a combat or recently seen. */
  get creatures() {
    return this.watchQuery({ type: "get-creatures" }).reply?.creatures;
  }

  get rulebookListing() {
    return this.watchQuery({ type: "get-rulebooks" }).reply;
  }

  get rulebook() {
    return this.rulebookListing?.rulebooks.find(({ id }) => id === this.settings.rules);
  }

  /** Open prompts and held results, oldest first. */
  get pendingIncidents() {
    return [...this.incidents.values()].filter(isPending).sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  }

  /** Fetch a creature's current details, bypassing the cache. Rejects if it was deleted.
   * @param {string} id @returns {Promise<P.CreatureDetail>} */
  async fetchCreature(id) {
    const [creature] = (await this.send({ type: "get-creatures", ids: [id] })).creatures;
    if (!creature) throw new RequestError("not-found", t("creature.deleted"));
    return creature;
  }

  async loadEarlierLines() {
    const { lines } = await this.send({ type: "get-lines", before: this.lines[0].n });
    this.lines.unshift(...lines.filter(({ n }) => n < this.lines[0].n));
    this.#lineLimit = this.lines.length + MAX_LINES;
    await this.#fetchMissingIncidents();
  }

  /** @param {P.Outbound} frame */
  #applyFrame(frame) {
    if (frame.type === "welcome") {
      this.id = frame.table;
      this.title = frame.title;
      this.isHost = frame.host ?? false;
      setUrlParameter("table", frame.table);
      if (!frame.resumed) this.lines = [];
    } else if (frame.type === "lines") {
      this.lines = trimLines([...this.lines, ...frame.lines], this.#lineLimit);
    } else if (frame.type === "state") {
      this.isReady = true;
      this.isFoundryOnline = false;
      this.stream = DEFAULT_STREAM_SETTINGS;
      this.marks = [];
      this.incidents.clear();
      this.combats.clear();
      this.#applyUpdate(frame);
      this.#fetchMissingIncidents().catch(() => {}); // On failure, the lines render without their buttons.
    } else if (frame.type === "update") {
      this.#applyUpdate(frame);
    } else if (frame.type === "ok") {
      this.#applyUpdate(frame.update ?? {});
    } else if (frame.type === "progress") {
      this.progress = frame;
    } else if (frame.type === "incidents") {
      for (const incident of frame.incidents) this.incidents.set(incident.id, incident);
    }
    scheduleRender();
  }

  /** @param {Omit<P.Update, "type">} update */
  #applyUpdate({ incidents = [], combats = [], lines = [], settings, stream, marks, foundry_online, title }) {
    this.title = title ?? this.title;
    for (const incident of incidents) this.incidents.set(incident.id, incident);
    for (const combat of combats) {
      if (combat.running === false) this.combats.delete(combat.id);
      else this.combats.set(combat.id, combat);
    }
    if (settings) this.settings = { ...DEFAULT_TABLE_SETTINGS, ...settings };
    if (stream) this.stream = { ...DEFAULT_STREAM_SETTINGS, ...stream };
    this.marks = marks ?? this.marks;
    this.isFoundryOnline = foundry_online ?? this.isFoundryOnline;
    this.lines = trimLines([...this.lines, ...lines], this.#lineLimit);
    const loggedIds = new Set(this.lines.map((line) => line.incident?.id));
    for (const [id, incident] of this.incidents) {
      if (!loggedIds.has(id) && !isPending(incident)) this.incidents.delete(id);
    }
    this.#cacheVersion++;
  }

  /** Fetch the incidents that `lines` refer to. An override needs the revision, which a line lacks. */
  async #fetchMissingIncidents() {
    const ids = [...new Set(this.lines.flatMap((line) => line.incident?.id ?? []))];
    const missingIds = ids.filter((id) => !this.incidents.has(id));
    while (missingIds.length)
      await this.send({ type: "get-incidents", ids: missingIds.splice(-IDS_PER_QUERY) });
  }
}

export const table = new ConsoleStore();
