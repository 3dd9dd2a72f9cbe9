// The data that the module stores in Foundry and sends between tabs. Players can read all flags and world settings.
import type { Credentials } from "../shared/socket-client.mjs";
import type { LedgerEntry, TrayDamage } from "../src/core/operations.mjs";
import type * as P from "./protocol.d.ts";

declare global {
  interface AttackDeclaration {
    target: string;
    part: string | null;
    advantage: boolean;
    disadvantage: boolean;
    words?: string;
    maneuverDc?: number;
    others?: string[];
    /** The combat turn in which it was rolled. */
    turn?: string;
  }

  /** The module's flags on a chat message. `sent` is true once the server has received it. */
  type MessageFlags = { sent?: boolean } & (
    | ({ kind: "attack" } & AttackDeclaration)
    | ({ kind: "strike"; weapon?: P.Weapon } & AttackDeclaration)
    | ({
        kind: "midi";
        run: string;
        attack: P.Rolled;
        /** Null if hit checking is off. */
        missed: boolean | null;
        blow: P.Blow | null;
        baseDice: string;
      } & AttackDeclaration)
    | {
        /** A workflow card whose damage joins the hit on the card `attack`. */
        kind: "midi-extra";
        run: string;
        attack: string;
        blow: P.Blow;
      }
    | {
        kind: "damage";
        /** The message of its attack, or null if it has none. Release 0.1 stored no such key. */
        attack?: string | null;
        /** Set if it is not the attack's own damage. A joined roll is part of a called shot. A counted
         * one is part of an ordinary hit that can fire a trigger, and the tray applies it. */
        extra?: "joined" | "counted" | "separate";
      }
    | { kind: "healing"; source: P.Remedy["source"]; level: number; aim?: { actor: string; part: string } }
    | { kind: "spell"; targets: string[]; scroll?: { spell: string; level: number } }
    | { kind: "answer"; prompt: string }
    | { kind: "concentration"; hit: string }
    | {
        kind: "card";
        incident: string;
        /** The message of the shot's attack roll. */
        attack?: string | null;
        result?: P.PublicIncident["result"];
        awaitsDamage?: boolean;
        /** The messages of the damage rolls that are applied. */
        rolls?: string[];
      }
  );

  type MessageFlagsOf<Kind> = Extract<MessageFlags, { kind: Kind }>;

  /** The module's flags on an active effect. */
  interface EffectFlags {
    key: string;
    name: string;
    modifiers: P.PublicModifier[];
    failsSaves: string[];
    reminders: string[];
    /** The items that cannot be used, as `itemId`, or as `itemId.activityId` for one activity. */
    disables?: string[];
    /** The status that ends the wound when it is toggled off. */
    condition?: string | null;
    /** The amount by which the wound has lowered the HP maximum. */
    maxHpLoss?: number;
    digest: string;
    /** The statuses that the system added because of this effect. */
    riders?: string[];
  }

  /** The module's flags on an actor. */
  interface ActorFlags {
    ledger?: { actor: string; entries: LedgerEntry[] };
    /** What wounds have taken from the HP maximum, and the temporary maximum that was written with it. */
    loweredMax?: { loss: number; tempMax: number };
    /** Keyed by the id of the damage message. */
    tray?: Record<string, TrayDamage & { actor: string }>;
    /** Healing records that the writer has not sent yet. `hp` is the HP before the healing. */
    care?: Record<string, { actor: string; remedy?: P.Remedy; hp: number; secret?: boolean }>;
    /** The id of the last `HpReport`. */
    lastReport?: { actor: string; id: string };
  }

  /** An HP change, as the tab that makes it describes it in the update's options. */
  interface HpReport extends HpChangeSource {
    previousHp: number;
    previousTemp: number;
  }

  type PlayerPrompt = Pick<P.Prompt, "question" | "creature" | "text"> & { id: string; secret: boolean };

  /** `attacker` is an actor's UUID, and `target` is a token's. */
  type OddsQuery = Pick<P.GetOdds, "weapon" | "advantage" | "disadvantage" | "request"> & {
    attacker: string;
    target: string;
  };

  type SocketMessage =
    | { type: "here" }
    | { type: "odds-wanted"; id: string; shot: OddsQuery }
    | { type: "odds"; id: string; odds: P.Odds }
    | { type: "treat"; helper: string; target: string; effect: string }
    | { type: "untreated" }
    | { type: "asks"; asks: PlayerPrompt[] }
    | { type: "pick"; prompt: string; option: string | null };

  interface SettingConfig {
    "called-shots-bridge.pairings": Record<string, Omit<Credentials, "world"> | undefined>;
    "called-shots-bridge.world": string;
    "called-shots-bridge.menu": string;
    "called-shots-bridge.paths": DataPaths;
  }

  interface FlagConfig {
    ChatMessage: { "called-shots-bridge": Stamp };
    ActiveEffect: { "called-shots-bridge": EffectFlags };
  }

  interface RequiredModules {
    "called-shots-bridge": true;
  }

  /** Nothing runs before `init`, and nothing reads documents before `setup`. */
  interface AssumeHookRan {
    ready: never;
  }
}
