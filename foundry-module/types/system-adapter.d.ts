// The interface between the module and a game system. Each directory in src/systems/ implements it.
import type { Bridge } from "../src/bridge.mjs";
import type { HpAdapter } from "../src/core/operations.mjs";
import type * as P from "./protocol.d.ts";

declare global {
  interface SystemAdapter {
    // Startup

    /** Return whether the adapter was written for this system version on this Foundry generation. */
    isKnownVersion(): boolean;
    /** Run on an unknown version. Any failure disables the module. */
    capabilityChecks: CapabilityChecks;
    /** Register the system's hooks. Called in every tab, during `setup`. */
    registerHooks(bridge: Bridge): void;
    selfTest: SystemSelfTest;

    // Data paths

    /** The paths that the GM can edit, and the catalog key of the editor's hint. */
    configurablePaths: { keys: readonly (keyof DataPaths)[]; hintKey: string };
    getDefaultDataPaths(): DataPaths;

    // Actors

    /** The module ignores an actor for which this returns false. */
    hasHitPoints(actor: GameActor): boolean;
    createHpAdapter(actor: GameActor): HpAdapter;
    /** Read the stats that `actor` has without the module's effects. */
    readSheet(actor: GameActor, token?: TokenDocument | null): P.Sheet;
    /**
     * Replace the module's effects on `actor` with `effects`, and revert the side effects of `retractedIds`.
     * Return the ids of the effects that the system or a module refused to create.
     */
    writeEffects(actor: GameActor, effects: P.PublicEffect[], retractedIds?: string[]): Promise<string[]>;
    /** Return the total of `parts`, times `multiplier`, after the resistances of `actor`. */
    computeDamageTaken(actor: GameActor, parts: P.Harm[], multiplier?: number): number;
    /** Return the formula of armour that is rolled for each hit, if the system has that rule. */
    /** Return the save DC of the actor's Battle Master maneuvers, in a system that has them. */
    readManeuverDc?(actor: GameActor): number;
    getArmourFormula(actor: GameActor): string | undefined;
    /** Return the HP that a pending update restores. The update is not healing unless this is positive. */
    getHealedAmount(actor: GameActor, changes: object): number;
    /** Return the source of a pending update that no hook gave one with `buildCauseUpdate`, or null to report nothing. */
    inferHpChangeSource(actor: GameActor, changes: object, options: object): HpChangeSource | null;
    /** Request the save that the damage of `operation` causes, if any. It is called once, after the HP is written. */
    promptConcentration(actor: GameActor, operation: P.Operation, hasTrayDamage: boolean): Promise<void>;
    /** Return the UUID of the world actor that `actor` was transformed from, or null if it is not transformed. */
    getOriginalFormUuid(actor: GameActor): string | null;
    /** Return whether another module is still processing `message`, so that an update could disturb it. */
    isMessageBusy(message: ChatMessage): boolean;
    /** Return whether `actor` is a reverted form that the system is about to delete. */
    isDiscardedForm(actor: GameActor): boolean;

    // Rolls and chat messages

    /** Null if the adapter does not flag the system's own messages. Attacks then use the module's window. */
    messageReader: SystemMessageReader | null;
    getSpeakerActor(message: ChatMessage): GameActor | null;
    /** Read an attack, save or check. */
    readD20(message: ChatMessage): P.Rolled;
    /** Return the damage type and properties to use for a total that the GM enters for `attack`. */
    readDamageType(attack: ChatMessage | undefined): { type: string; properties: string[] };
    /** Roll the damage of `attack`. Resolves to undefined if the system cannot. */
    rollAttackDamage(attack: ChatMessage, isCritical: boolean): Promise<Roll[] | undefined>;
    /** Roll `question`, and post a message with the flags of `buildAnswerFlags(options.prompt)`. */
    rollSaveOrCheck(
      actor: GameActor,
      question: P.Save | P.Check,
      options: PromptRollOptions & { ability?: string; event?: Event },
    ): Promise<Roll[] | null>;
    /** Return whether the system hides hits and misses from players. */
    areAttackResultsHidden(): boolean;

    // Text

    getLabel(kind: "abilities" | "skills", id: string): string;
    /** Return the catalog key of the card's note on damage beyond 0 HP, or null for no note. */
    getOverflowMessageKey(): string | null;
  }

  /** Reads the system's own chat messages, which the adapter's hooks have flagged. */
  interface SystemMessageReader {
    /** Return the id that an attack and its damage roll share. */
    getUsageId(message: ChatMessage): string | undefined;
    readWeapon(attack: ChatMessage): P.Weapon;
    readDamageRoll(damage: ChatMessage): P.Blow;
    /** Return the weapon's own dice, such as "1d8", or "" if there are none. */
    readBaseDice(damage: ChatMessage): string;
    /** Return the name of the item that a roll comes from. */
    readSourceName(message: ChatMessage): string;
    isDamageRollFor(message: ChatMessage, actorUuid: string): boolean;
    /** Return whether a damage roll also changes HP in a way that only the game system applies. */
    hasNonDamageParts(damage: ChatMessage): boolean;
    readSpell(usage: ChatMessage): { spell: string; level?: number } | null;
    /** Read an automation module's card, which has both the attack and its damage. */
    readWorkflowCard(card: ChatMessage, flags: MessageFlagsOf<"midi">, target: GameActor): CombinedAttack;
    /** Read how an automation module applies `damageRoll`, which is on `card`, to `target`. */
    readWorkflowDamage(
      card: ChatMessage,
      damageRoll: P.Blow,
      target: GameActor,
    ): Pick<CombinedAttack, "damageTaken" | "externalDamage">;
  }

  /** The system-specific parts of the self-test. Each may throw `SkipStepError`. */
  interface SystemSelfTest {
    buildActorData(name: string): object;
    /** Return additional steps, keyed by their name under `SelfTest.Step` in the catalog. */
    createRollSteps(actor: GameActor): Record<string, () => Promise<void>>;
    /** Throw unless the stats of `actor` include the test wound exactly when `isWounded`. */
    assertWoundStats(actor: GameActor, isWounded: boolean): void;
    /** Without it, the self-test plays no called shot. */
    shotTest?: SystemShotTest;
  }

  /** The self-test's called shot. Only a natural 1 may miss, and the target must fail every save. */
  interface SystemShotTest {
    buildAttackerData(name: string): { name: string };
    buildTargetData(name: string): { name: string };
    /** Roll an attack at this user's target. `part` is already armed. */
    rollAttack(attacker: GameActor, part: string): Promise<unknown>;
    rollDamage(attacker: GameActor): Promise<unknown>;
    rollExtraDamage(attacker: GameActor): Promise<unknown>;
  }

  /** Keyed by the name to show the GM. A check fails if it throws or returns a falsy value. */
  type CapabilityChecks = Record<string, () => unknown>;

  /** The system-independent part of an actor. An adapter may narrow it to its system's type. */
  interface GameActor
    extends Omit<Actor.Stored, "system" | "type" | "items" | "itemTypes" | "clone" | "update"> {
    type: string;
    system: object;
    items: ReadonlyCollection<GameItem>;
    update(changes: Record<string, unknown>, options?: object): Promise<unknown>;
  }

  interface GameItem {
    id: string;
    name: string;
    type: string;
    system: object;
  }

  interface ReadonlyCollection<T> extends Iterable<T> {
    find(predicate: (entry: T) => boolean): T | undefined;
    filter(predicate: (entry: T) => boolean): T[];
    get(id: string): T | undefined;
  }

  /** Property paths on an actor, except `damage` and `equipped`, which are on an item. */
  type DataPaths = Partial<
    Record<
      | "hp"
      | "maxHp"
      | "armour"
      | "ac"
      | "bonus"
      | "defence"
      | "endurance"
      | "size_rating"
      | "size_modifier"
      | "damage"
      | "equipped",
      string
    >
  >;

  /** An active effect change that adds `value` to the property `key`. */
  interface AdditiveChange {
    key: string;
    value: number;
    priority: number;
  }

  interface HpChangeSource {
    cause: P.HpCause;
    /** The chat message of the roll that was applied. */
    messageId?: string;
    isPrivate?: boolean;
  }

  interface PromptRollOptions {
    /** The id of the prompt that the roll answers. */
    prompt: string;
    /** Whether the roll is whispered to the GMs. */
    secret: boolean;
  }

  /** A weapon in the module's attack window. */
  interface WeaponStats {
    id: string;
    name: string;
    bonus: number;
    ranged: boolean;
    thin?: boolean;
    parts: P.DamageDice[];
  }

  /** An attack and its damage, read from one message. */
  interface CombinedAttack {
    shot: Pick<P.Shoot, "weapon" | "attack" | "faces" | "missed">;
    damageRoll?: P.Blow;
    baseDice?: string;
    armour?: number;
    /** The damage after defences, if another module has computed it. */
    damageTaken?: number;
    /** The damage that another module is responsible for applying. */
    externalDamage?: number;
  }
}
