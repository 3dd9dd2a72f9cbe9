/** A Map that iterates over its values, with array-like helpers. */
export class Collection extends Map {
  [Symbol.iterator]() {
    return this.values();
  }

  get contents() {
    return [...this.values()];
  }

  get(key, { strict = false } = {}) {
    if (strict && !this.has(key)) throw new Error(`The key ${key} does not exist in the Collection`);
    return super.get(key);
  }

  getName(name) {
    return this.find((entry) => entry.name === name);
  }

  toJSON() {
    return this.map((entry) => entry.toJSON?.() ?? entry);
  }
}

for (const name of ["every", "filter", "find", "forEach", "map", "reduce", "some"]) {
  Collection.prototype[name] = function (...args) {
    return this.contents[name](...args);
  };
}
