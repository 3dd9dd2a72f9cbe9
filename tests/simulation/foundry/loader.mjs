// Module hooks. They replace the writer's parts that need a DOM with empty functions and, for a mutation test,
// each key of `replacements` with its value in the module's source `file`.

const STUBBED_FILES = /src\/(ui\/defeated-offer|sync\/(cards|menu|portraits|prompts|roster|treatment))\.mjs$/;

/** @type {{ file: string, replacements: Record<string, string> } | null} */
let mutation = null;

export function initialize(data) {
  mutation = data;
}

export async function load(url, context, nextLoad) {
  const result = await nextLoad(url, context);
  if (STUBBED_FILES.test(url)) {
    const declarations = String(result.source).match(/^export (async )?function \w+/gm);
    return { ...result, source: declarations.map((declaration) => `${declaration}() {}`).join("\n") };
  }
  if (!mutation || !url.endsWith(mutation.file)) return result;
  let source = String(result.source);
  for (const [text, replacement] of Object.entries(mutation.replacements)) {
    if (!source.includes(text)) throw new Error(`${mutation.file} does not contain "${text}".`);
    source = source.replaceAll(text, replacement);
  }
  return { ...result, source };
}
