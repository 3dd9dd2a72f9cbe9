// Foundry's extensions of the built-in prototypes, which systems and modules depend on.

function defineMethods(target, methods) {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

defineMethods(Math, { clamp: (value, min, max) => Math.min(max, Math.max(value, min)) });

defineMethods(Number, {
  isNumeric: (value) => !Array.isArray(value) && value !== null && value !== "" && !Number.isNaN(+value),
});

defineMethods(Number.prototype, {
  signedString() {
    return `${this < 0 ? "−" : "+"}${Math.abs(this)}`;
  },
});

defineMethods(String.prototype, {
  capitalize() {
    return this.charAt(0).toUpperCase() + this.slice(1);
  },
  slugify({ replacement = "-", strict = false } = {}) {
    const slug = this.normalize("NFD")
      .replace(/\p{M}/gu, "")
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, replacement);
    return strict ? slug.replace(new RegExp(`[^a-z0-9${replacement}]`, "g"), "") : slug;
  },
});

defineMethods(Array.prototype, {
  filterJoin(separator) {
    return this.filter(Boolean).join(separator);
  },
  findSplice(predicate, replacement) {
    const index = this.findIndex(predicate);
    if (index < 0) return null;
    if (replacement === undefined) return this.splice(index, 1)[0];
    this[index] = replacement;
    return replacement;
  },
  partition(predicate) {
    return [this.filter((value) => !predicate(value)), this.filter((value) => predicate(value))];
  },
});

defineMethods(Set.prototype, {
  first() {
    return this.values().next().value;
  },
  filter(predicate) {
    return new Set([...this].filter(predicate));
  },
  map(transform) {
    return new Set([...this].map(transform));
  },
  ...Object.fromEntries(
    ["every", "find", "reduce", "some"].map((name) => [
      name,
      function (...args) {
        return [...this][name](...args);
      },
    ]),
  ),
});
