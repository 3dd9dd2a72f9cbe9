// Stubs for the Foundry APIs that dnd5e extends or configures but no test uses: sheets, canvas, compendiums.

/**
 * Create a stub named `path` that can be extended, read, written and called while dnd5e initializes. Calling
 * it after the world has loaded throws, so that no test result can depend on a stub.
 */
export function createStub(path) {
  const children = new Map();
  const throwIfWorldLoaded = () => {
    if (game.users) throw new Error(`dnd5e used ${path}, which the contract page does not imitate`);
  };
  // biome-ignore lint/complexity/useArrowFunction: a class cannot extend an arrow function
  const stub = new Proxy(function () {}, {
    get(target, key, receiver) {
      if (key === Symbol.iterator) return () => [].values();
      if (key in target || typeof key === "symbol" || key === "then")
        return Reflect.get(target, key, receiver);
      if (!children.has(key)) children.set(key, createStub(`${path}.${key}`));
      return children.get(key);
    },
    apply() {
      throwIfWorldLoaded();
      return createStub(`${path}()`);
    },
    construct(target, args, subclass) {
      throwIfWorldLoaded();
      return subclass === stub ? createStub(`new ${path}`) : Reflect.construct(target, args, subclass);
    },
  });
  return stub;
}

/** Return a proxy of `namespace` whose missing members are stubs, at every depth. */
export function stubMissingMembers(namespace, path) {
  for (const [key, value] of Object.entries(namespace)) {
    if (value?.constructor === Object && !Object.isFrozen(value))
      namespace[key] = stubMissingMembers(value, `${path}.${key}`);
  }
  const fallbackStub = createStub(path);
  return new Proxy(namespace, { get: (target, key) => (key in target ? target[key] : fallbackStub[key]) });
}
