// The parts of Anonymous and Hide NPC Names that the module uses.
export {};

declare global {
  interface AnonymousApi {
    playersSeeName(actor: GameActor): boolean;
    getName(actor: GameActor): string | undefined;
  }

  interface HideNpcNamesApi {
    getReplacementInfo(actor: GameActor): { shouldReplace: boolean; replacementName?: string };
  }
}
