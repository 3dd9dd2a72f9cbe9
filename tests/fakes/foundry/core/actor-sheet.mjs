import { ApplicationV2 } from "./application.mjs";
import { Hooks } from "./hooks.mjs";

/** The base class of a system's actor sheets. It has only their header controls. */
export class ActorSheetV2 extends ApplicationV2 {
  get document() {
    return this.options.document;
  }

  _getHeaderControls() {
    return [...(this.options.window.controls ?? [])];
  }

  /** Yield the header controls, after a hook for each class in the inheritance chain has changed them. */
  *_headerControlButtons() {
    const controls = this._getHeaderControls();
    for (const cls of this.constructor.inheritanceChain())
      Hooks.callAll(`getHeaderControls${cls.name}`, this, controls);
    yield* controls;
  }
}
