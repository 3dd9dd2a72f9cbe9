// The parts of dnd5e 5.3 and 6, and of midi-qol, that src/systems/dnd5e/ uses.
import type * as P from "./protocol.d.ts";

type LabelsById = Record<string, { label: string }>;
type Trait = { value: Set<string>; bypasses?: Set<string> };
type Damages = { value: number; type?: string; properties: Set<string> }[];

declare global {
  const dnd5e: {
    config: {
      abilities: LabelsById;
      skills: LabelsById;
      healingTypes: LabelsById;
      conditionTypes: Record<string, { levels?: number } | undefined>;
      itemProperties: Record<string, { isPhysical?: boolean } | undefined>;
    };
    dice: { aggregateDamageRolls(rolls: Roll[], options: { respectProperties: boolean }): DamageRoll[] };
    utils: { simplifyBonus(formula: string | undefined, data: object): number };
  };

  interface SettingConfig {
    "dnd5e.disableConcentration": boolean;
    "dnd5e.attackRollVisibility": "all" | "hideAC" | "none";
    "midi-qol.ConfigSettings": { autoCheckHit?: string };
  }

  type Speeds = Partial<Record<"walk" | "fly" | "swim" | "climb" | "burrow", number>>;

  interface Ability5e {
    value: number;
    mod?: number;
    save?: { value: number };
  }

  interface Actor5e extends GameActor {
    /** Vehicles lack the optional properties. */
    system: {
      abilities?: Record<string, Ability5e>;
      skills?: Record<string, { value: number }>;
      attributes: {
        ac?: { value: number | null; calc: string; override?: number | null };
        hp: { value: number | null; effectiveMax: number | null; temp: number | null; dt?: number | null };
        movement?: Partial<
          Speeds & {
            /** dnd5e 6. */
            speeds: Speeds;
            multiplier: number;
            bonus: string;
            hover: boolean;
            units: string;
          }
        >;
        exhaustion?: number;
        prof?: number;
      };
      resources?: Partial<Record<"legact" | "legres", { max: number }>>;
      details?: { type?: { value?: string; swarm?: string } };
      traits?: {
        size: string;
        ci?: Trait;
        di?: Trait;
        dr?: Trait;
        dv?: Trait;
        dm?: { amount: Record<string, string>; bypasses?: Set<string> };
      };
    };
    items: ReadonlyCollection<Item5e>;
    itemTypes: Record<"weapon" | "equipment" | "feat", Item5e[]>;
    clone(changes: object, options: { keepId: boolean }): Actor5e;
    calculateDamage(
      damages: Damages | { type: "healing"; value: number }[],
      options: { multiplier?: number; only?: "damage"; invertHealing?: boolean } & DamageRules,
    ): { amount: number } | false;
    applyDamage(amount: number): Promise<unknown>;
    concentration?: { effects: Set<unknown> };
    getConcentrationDC(damage: number): number;
    challengeConcentration(options: { dc: number }): Promise<ChatMessage | null>;
    hasConditionEffect(key: string): boolean;
    rollSavingThrow(
      config: { ability: string; event?: Event; advantage?: boolean },
      dialog: DialogConfig,
      message: MessageConfig,
    ): Promise<Roll[] | null>;
    rollSkill(
      config: { skill: string; event?: Event },
      dialog: DialogConfig,
      message: MessageConfig,
    ): Promise<Roll[] | null>;
  }

  interface Item5e extends GameItem {
    identifier: string;
    system: {
      activities?: ReadonlyCollection<Activity5e>;
      description?: { value?: string };
      equipped?: boolean;
      level?: number;
      properties?: Set<string>;
      type?: { value: string; baseItem?: string };
    };
  }

  interface Activity5e {
    id: string;
    name: string;
    type: string;
    uuid: string;
    activation?: { type?: string };
    target?: { affects?: { type?: string }; template?: { type?: string } };
    item: Item5e;
    actor: Actor5e | null;
    ability?: string | null;
    damage?: { parts: { types: Set<string> }[] };
    healing?: { formula: string };
    getAttackData(config: { attackMode?: string; ammunition?: string }): RollParts;
    getDamageConfig(config: RollProcess): {
      rolls: RollParts[];
      applicationOptions?: DamageRules;
    };
    getActionType(attackMode?: string): string;
    rollAttack(config: object, dialog: DialogConfig, message: MessageConfig): Promise<Roll[] | null>;
    rollDamage(config: object, dialog: DialogConfig, message: MessageConfig): Promise<Roll[] | undefined>;
  }

  /** dnd5e 6.1: the damage types, or "ALL", for which the attacker ignores or downgrades a defence. */
  interface DamageRules {
    ignore?: Record<string, Iterable<string> | boolean | undefined>;
    downgrade?: Iterable<string> | boolean;
  }

  /** What midi-qol adds to the options of `applyDamage`. */
  interface MidiDamageOptions {
    itemCardUuid?: string;
    itemType?: string;
  }

  /** `uuid` in dnd5e 5.3, and `actor` in 6, is the actor's UUID. `ac` is null under total cover. */
  interface TargetDescriptor {
    uuid?: string;
    actor?: string;
    ac: number | null;
  }

  /** What a damage roll takes from its attack. */
  type DamageConfig = Pick<RollProcess, "ability" | "attackMode" | "ammunition">;

  interface RollMetadata {
    type?: string;
    /** The usage card's id. */
    origin?: string;
    activity?: string;
    targets?: TargetDescriptor[];
    /** The source of ammunition that the attack used up. */
    ammunitionData?: object;
    ability?: P.Rolled["ability"];
    attackMode?: string;
    ammunition?: string;
  }

  interface Message5e {
    type: string;
    /** dnd5e 6. */
    _source: {
      system: Pick<RollMetadata, "origin" | "targets" | "ability" | "ammunition"> & {
        activity?: { uuid: string } | null;
        mode?: string;
      };
    };
    /** dnd5e 5.3. */
    flags: {
      dnd5e?: {
        activity?: { uuid: string };
        originatingMessage?: string;
        targets?: TargetDescriptor[];
        roll?: { type: string; ability?: P.Rolled["ability"]; attackMode?: string; ammunition?: string };
      };
    };
    getAssociatedActor(): Actor5e | undefined;
    getAssociatedItem(): Item5e | undefined;
    getAssociatedActivity(): Activity5e | undefined;
  }

  type D20Roll = Roll & {
    options: { advantageMode?: number; target?: number };
    isFumble?: boolean;
    d20?: { total: number };
    isCritical?: boolean;
    configureModifiers(): void;
  };

  /** A die, a number or an operator. */
  interface DamageTerm {
    total?: number | string;
    number?: number;
    faces?: number;
    values?: number[];
    modifiers?: string[];
    operator?: string;
    formula: string;
    options: {
      baseNumber?: number;
      critical?: boolean;
      criticalBonusDamage?: boolean;
      criticalFlatBonus?: boolean;
    };
  }

  interface DamageRoll {
    total?: number;
    terms: DamageTerm[];
    options: {
      type?: string;
      properties?: string[];
      critical?: {
        multiplier?: number;
        bonusDice?: number;
        multiplyNumeric?: boolean;
        powerfulCritical?: boolean;
      };
    };
    isCritical?: boolean;
  }

  interface RollConfig {
    parts?: string[];
    data?: { mod?: number; abilityId?: string; calledShot?: number };
    options?: {
      attackMode?: string;
      advantage?: boolean;
      disadvantage?: boolean;
      isCritical?: boolean;
      type?: string;
      types?: string[];
    };
  }

  interface RollProcess {
    hookNames?: string[];
    subject?: Actor5e | Activity5e;
    rolls?: RollConfig[];
    ability?: string;
    skill?: string;
    attackMode?: string;
    advantage?: boolean;
    disadvantage?: boolean;
    event?: Event;
    ammunition?: Item5e;
    isCritical?: boolean;
    critical?: { allow?: boolean };
    /** Added by the Roll button on a shot's card: the message of the attack. */
    calledShotsAttack?: string | null;
    /** Added by midi-qol. */
    workflow?: MidiWorkflow;
  }

  interface RollParts {
    parts: string[];
    data: Record<string, unknown>;
    options?: { type?: string; properties?: Iterable<string> };
  }

  type MidiTarget = { uuid?: string; document?: { uuid: string } };

  interface MidiWorkflow {
    itemCardUuid?: string;
    /** The activity that was used. Its other activity rolls with the same workflow. */
    activity?: { uuid: string };
    attackRoll?: Roll;
    damageRolls?: Roll[];
    bonusDamageRolls?: Roll[];
    isCritical?: boolean;
    otherDamageRolls?: Roll[];
    damageRules?: DamageRules;
    hitTargets: Iterable<MidiTarget>;
    /** The targets of a glancing hit, under its optional rules for armour. */
    hitTargetsEC?: Iterable<MidiTarget>;
    /** The targets that meet the condition of the other damage. */
    otherDamageMatches?: Iterable<MidiTarget>;
    ammunitionDamageMatches?: Iterable<MidiTarget>;
    /** Added to the AC of each target, by actor UUID. */
    targetACModifiers?: Map<string, number>;
    recordTargetACModifiers?(): void;
    actor: Actor5e;
    /** The targets that passed the save. */
    saves?: Iterable<MidiTarget>;
    damageSaveMultipliers?(): Record<"otherDamage" | "ammunition", number>;
    attackRollModifierTracker?: { disadvantage: { add(source: string, label: string): void } };
  }

  interface DialogConfig {
    configure?: boolean;
    options?: { defaultButton?: string };
  }

  interface MessageConfig {
    data?: object;
    rollMode?: CONST.DICE_ROLL_MODES;
    create?: boolean;
  }
}

declare module "fvtt-types/configuration" {
  namespace Hooks {
    interface HookConfig {
      "dnd5e.preRoll": (process: RollProcess, dialog: DialogConfig, message: MessageConfig) => boolean;
      "dnd5e.postBuildRollConfig": (process: RollProcess, config: RollConfig, index: number) => void;
      "dnd5e.postRollConfiguration": (
        rolls: Roll[],
        process: RollProcess,
        dialog: DialogConfig,
        message: MessageConfig,
      ) => void;
      "dnd5e.postDamageRollConfiguration": HookConfig["dnd5e.postRollConfiguration"];
      "dnd5e.createScrollFromSpell": (
        spell: { name: string; system: { identifier?: string; level?: number } },
        scroll: object,
      ) => void;
      "dnd5e.preCreateUsageMessage": (activity: Activity5e, message: MessageConfig) => void;
      "dnd5e.preCalculateDamage": (
        actor: Actor5e,
        damages: Damages,
        options: { originatingMessage?: ChatMessage },
      ) => void;
      "dnd5e.preApplyDamage": (
        actor: Actor5e,
        amount: number,
        updates: Record<string, unknown>,
        options: { originatingMessage?: ChatMessage; midi?: MidiDamageOptions; isDelta?: boolean },
      ) => unknown;
      "dnd5e.calculateDamage": (actor: Actor5e, damages: { temp: number }, options: object) => void;
      "dnd5e.rollHitDie": (rolls: Roll[], data: { subject: Actor5e; updates: { actor: object } }) => void;
      "dnd5e.rollDeathSave": (rolls: Roll[], details: { updates?: Record<string, unknown> }) => void;
      "dnd5e.preRestCompleted": (
        actor: Actor5e,
        result: { updateData: object },
        config: { exhaustionDelta?: number },
      ) => void;
      "dnd5e.revertOriginalForm": (form: Actor5e) => void;
      "dnd5e.restCompleted": (actor: Actor5e, result: { type: string }) => void;
      "dnd5e.preUseActivity": (activity: Activity5e) => boolean;
      "dnd5e.preRollAttack": (process: RollProcess) => boolean;
      "midi-qol.preCheckHits": (workflow: MidiWorkflow) => unknown;
      "midi-qol.AttackRollComplete": (workflow: MidiWorkflow) => unknown;
      "midi-qol.RollComplete": (workflow: MidiWorkflow) => unknown;
      "midi-qol.preTargetDamageApplication": (
        token: unknown,
        context: {
          workflow: MidiWorkflow;
          damageItem: {
            targetUuid?: string;
            options?: { calledShotsCard?: string };
            calcDamageOptions?: { calledShotsCard?: string };
          };
        },
      ) => void;
      renderRollConfigurationDialog: (
        app: {
          config: RollProcess;
          rendered: boolean;
          setPosition(position: object): unknown;
          close(): unknown;
        },
        element: HTMLElement,
      ) => void;
    }
  }
}
