// The document life cycle: `pre` hooks on the requesting page, the server write, then hooks on every page.
import { connection } from "./connection.mjs";
import { Hooks } from "./hooks.mjs";
import { convertDeletionOperators } from "./operators.mjs";
import { deepClone, diffObject, expandObject, isEmpty } from "./utils.mjs";

export const getDocumentClass = (name) => CONFIG[name]?.documentClass;

export function fromUuidSync(uuid) {
  if (!uuid) return null;
  const [type, id, ...path] = uuid.split(".");
  let doc = game.collections.get(type)?.get(id);
  while (doc && path.length) doc = doc.getEmbeddedDocument(path.shift(), path.shift());
  return doc ?? null;
}

export const fromUuid = async (uuid) => fromUuidSync(uuid);

const findDocument = (type, parent, id) =>
  parent ? parent.getEmbeddedDocument(type, id) : game.collections.get(type).get(id);

function requireDocument(cls, parent, id) {
  const doc = findDocument(cls.documentName, parent, id);
  if (!doc) throw new Error(`${cls.documentName} "${id}" does not exist!`);
  return doc;
}

/**
 * Return the result of `build`. If it throws, report the error and return undefined, so the write resolves.
 */
function catchValidationError(build) {
  try {
    return build();
  } catch (error) {
    Hooks.onError("ClientDatabaseBackend", error, { log: "error", notify: "error" });
  }
}

async function runPreHooks(doc, stage, ...args) {
  if ((await doc[`_pre${stage}`](...args, game.user)) === false) return false;
  return args.at(-1).noHook || Hooks.call(`pre${stage}${doc.documentName}`, doc, ...args, game.userId);
}

async function sendWrite(cls, action, entries, { parent, ...options }) {
  if (!entries.length) return [];
  cls._preOperation(action, entries, options, parent);
  try {
    const request = { action, type: cls.documentName, parentUuid: parent?.uuid, entries, options };
    return await connection.request("write", request);
  } catch (error) {
    ui.notifications?.error(error.message);
    throw error;
  }
}

export async function createDocuments(cls, sources, operation) {
  const options = { parent: null, render: true, ...operation, action: "create" };
  const entries = [];
  for (const entry of sources) {
    const data = entry.toObject?.() ?? expandObject(entry);
    if (!options.keepId) delete data._id;
    const doc = catchValidationError(() => new cls(deepClone(data), { parent: options.parent }));
    if (doc && (await runPreHooks(doc, "Create", data, options))) entries.push(doc.toObject());
  }
  return sendWrite(cls, "create", entries, options);
}

export async function updateDocuments(cls, updates, operation) {
  const options = { parent: null, render: true, diff: true, recursive: true, ...operation, action: "update" };
  const entries = [];
  for (const entry of updates) {
    const doc = requireDocument(cls, options.parent, entry._id);
    const changes = expandObject(entry);
    if (!(await runPreHooks(doc, "Update", changes, options))) continue;
    const cleaned = catchValidationError(() => cls.cleanData(convertDeletionOperators(changes)));
    if (!cleaned) continue;
    // Diff against this page's copy, which may be older than the server's.
    const diff =
      options.diff && options.recursive ? diffObject(doc._source, cleaned, { deletionKeys: true }) : cleaned;
    if (!isEmpty(diff)) entries.push({ ...diff, _id: doc.id });
  }
  return sendWrite(cls, "update", entries, options);
}

export async function deleteDocuments(cls, ids, operation) {
  const options = { parent: null, render: true, ...operation, action: "delete" };
  const entries = [];
  for (const _id of ids) {
    if (await runPreHooks(requireDocument(cls, options.parent, _id), "Delete", options))
      entries.push({ _id });
  }
  return sendWrite(cls, "delete", entries, options);
}

/**
 * Apply a write from the server. `roots` holds whole top-level documents, so only the server merges changes.
 */
function applyWrite({ action, type, parentUuid, entries, options, userId, rootType, roots }) {
  const parent = fromUuidSync(parentUuid);
  const findEntryDocuments = () => entries.map(({ _id }) => findDocument(type, parent, _id));
  const previousDocuments = findEntryDocuments();
  const collection = game.collections.get(rootType);
  for (const [id, source] of Object.entries(roots)) {
    if (!source) collection.delete(id);
    else if (collection.has(id)) collection.get(id)._loadSource(source);
    else collection.set(id, new (getDocumentClass(rootType))(source));
  }
  for (const scene of game.scenes) for (const token of scene.tokens) token._refreshActor();

  const docs = action === "delete" ? previousDocuments : findEntryDocuments();
  const context = [{ ...options, parent }, userId];
  for (const [index, doc] of docs.entries()) {
    doc[`_on${action.capitalize()}`](...(action === "delete" ? [] : [entries[index]]), ...context);
    Hooks.callAll(`${action}${type}`, doc, ...(action === "update" ? [entries[index]] : []), ...context);
  }
  dispatchEvent(new Event("fake-foundry:change"));
  return docs;
}

connection.on("write", applyWrite);
