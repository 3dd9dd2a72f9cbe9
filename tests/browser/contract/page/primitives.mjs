// Foundry's extensions of the built-in prototypes that only real dnd5e needs.

function defineMethods(target, methods) {
  for (const [name, value] of Object.entries(methods))
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

defineMethods(Array, { fromRange: (length, min = 0) => Array.from({ length }, (_, i) => i + min) });

defineMethods(Set.prototype, {
  intersects(other) {
    return !this.isDisjointFrom(other);
  },
});

defineMethods(Number.prototype, {
  paddedString(digits) {
    return String(this).padStart(digits, "0");
  },
  toNearest(interval = 1, method = "round") {
    return Number((Math[method](this / interval) * interval).toFixed(8));
  },
});

defineMethods(String.prototype, {
  titleCase() {
    return this.toLowerCase().replace(/\b\w/g, (letter) => letter.toUpperCase());
  },
});
