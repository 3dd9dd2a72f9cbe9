// The hooks that the module calls, for macros and other modules.
import type * as P from "./protocol.d.ts";

declare module "fvtt-types/configuration" {
  namespace Hooks {
    interface HookConfig {
      "calledShots.armed": (actor: GameActor, aim: { part: string; words: string } | null) => void;
      "calledShots.result": (incident: P.IncidentView) => void;
      "calledShots.wounded": (actor: GameActor, wound: { id: string; key: string; name: string }) => void;
      "calledShots.cured": HookConfig["calledShots.wounded"];
    }
  }
}
