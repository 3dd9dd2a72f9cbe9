// The import rules of the Foundry module. `npm run lint` checks them.

const SOURCE = "^foundry-module/src/";

/** From top to bottom. A layer may import only itself and the layers below it. */
const LAYERS = [
  ["main", `${SOURCE}main\\.mjs$`],
  ["api", `${SOURCE}api\\.mjs$`],
  ["maintenance", `${SOURCE}maintenance/`],
  ["sync", `${SOURCE}sync/`],
  ["systems", `${SOURCE}systems/`],
  ["ui", `${SOURCE}ui/`],
  ["services", `${SOURCE}services/`],
  ["integrations", `${SOURCE}integrations/`],
  ["bridge", `${SOURCE}bridge\\.mjs$`],
  ["foundry", `${SOURCE}foundry/`],
  ["core", `${SOURCE}core/`],
  ["shared", "^foundry-module/shared/"],
];
const LAYER_PATHS = LAYERS.map(([, path]) => path);

const layerRules = LAYERS.slice(1).map(([name, path], index) => ({
  name: `${name}-imports-no-higher-layer`,
  from: { path },
  to: { path: LAYER_PATHS.slice(0, index + 1) },
}));

const rules = [
  ...layerRules,
  { name: "every-file-has-a-layer", from: {}, to: { path: SOURCE, pathNot: LAYER_PATHS } },
  { name: "no-cycles", from: {}, to: { circular: true } },
  { name: "no-unresolved-imports", from: {}, to: { couldNotResolve: true } },
  {
    name: "only-main-imports-the-registry",
    from: { pathNot: `${SOURCE}main\\.mjs$` },
    to: { path: `${SOURCE}systems/index\\.mjs$` },
  },
  {
    name: "only-the-registry-imports-a-system",
    from: { pathNot: `${SOURCE}systems/` },
    to: { path: `${SOURCE}systems/[^/]+/` },
  },
  {
    name: "systems-are-independent",
    from: { path: `${SOURCE}systems/([^/]+)/` },
    to: { path: `${SOURCE}systems/`, pathNot: `${SOURCE}systems/$1/` },
  },
];

export default { forbidden: rules.map((rule) => ({ ...rule, severity: "error" })) };
