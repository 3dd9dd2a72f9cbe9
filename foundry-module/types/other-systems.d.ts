// Presets of the generic adapter, and the part of Dice So Nice that the module uses.
export {};

declare global {
  /** A game system's default data paths, and the rules that a path cannot express. */
  interface SystemPreset {
    paths: DataPaths;
    /** The key, under `Strike.Overflow` in the catalog, of the note on damage beyond 0 HP. */
    overflowKey: string;
    adjustFormula?(actor: GameActor, formula: string): string;
    isRanged?(item: GameItem): boolean;
    getNaturalAttackFormula?(actor: GameActor): string;
    /** Return the formula of armour that is rolled for each hit. */
    getArmourFormula?(actor: GameActor): string;
  }

  interface Dice3D {
    waitFor3DAnimationByMessageID(id: string): Promise<boolean>;
  }

  interface SettingConfig {
    "cairn.use-cairn-dice-notation": boolean;
  }
}
