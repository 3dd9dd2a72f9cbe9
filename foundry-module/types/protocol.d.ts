// Made by scripts/protocol.py from the protocol's types. Do not edit.
// biome-ignore-all format: generated

type integer = number;
export interface Act { by: "action"; what?: string }
export interface ActionResult { command: string; message: string; needs_answer?: boolean }
export interface AddPortrait { type: "add-portrait"; id: string; key: string; image: string }
export interface AddWound { type: "add-wound"; id: string; creature: Sheet | string; wound: string; part?: string | null; duration?: string | null; damage?: integer; dice?: string; replaces?: string | null; by?: string; reason?: string }
export interface AimOverride { ac: integer; fallback: boolean }
export interface AimedHealing { by: "aimed-healing" }
export interface Amend { type: "amend"; id: string; incident: string; revision: integer; hit?: boolean | null; critical?: boolean | null; ac?: integer | null; ac_bonus?: integer; part?: string | null; damage?: integer | null; multiplier?: number | null; pass_save?: boolean; answers?: Record<string, Rolled | Blow | Picked | Figure | Ruling>; sheet?: Sheet | null; by?: string; reason?: string; attach?: ExtraDamage | null; detach?: string | null }
export interface AnswerPrompt { type: "answer"; id: string; incident: string; key: string; answer?: Rolled | Blow | Picked | Figure | Ruling | null; faces?: integer[]; keep_as?: string | null }
export interface AnyHealing { by: "healing" }
export interface Applied { type: "applied"; id: string; creature: string; operation: string; receipt: Receipt }
export interface Approve { type: "approve"; id: string; incident: string; revision: integer; by?: string; reason?: string }
export interface Armour { kind: "armour"; lose?: integer | "all" }
export interface Attack { type: "attack"; formula: string }
export interface BackupView { name: string; kind: "automatic" | "before-restore" | "manual"; at: number; size: integer }
export interface Backups { type: "backups"; id: string; backups: BackupView[]; directory: string; automatic_limit: integer; problem?: string }
export interface Blank { type: "blank"; id: string; on?: boolean }
export interface Bleed { kind: "bleed"; dice: string }
export interface Blow { type: "blow"; parts: Harm[]; faces?: integer[]; formula?: string; critical?: boolean }
export interface Cancel { type: "cancel"; id: string; query: string }
export interface Chances { part: string; name: string; hit: number; wound: number; severe: number; stop: number; kill: number; damage: number; wounds: Record<string, number> }
export interface ChangeForm { type: "change-form"; id: string; creature: string; into: Sheet }
export interface Check { type: "check"; creature: string; skill: string; dc: integer; formula: string }
export interface Choice { type: "choice"; name: string; by: "attacker" | "defender" | "gm"; options: Record<string, string>; default: string; purpose?: string }
export interface CombatView { id: string; round: integer; order: Slot[]; position: integer; running?: boolean }
export interface Configure { type: "configure"; id: string; rules?: string | null; options?: Record<string, boolean | integer | string>; prompt_seconds?: number | null; review?: "all" | "none" | "severe" | null; paused?: boolean | null; who_may_aim?: "everyone" | "monsters" | "players" | null; presets?: Record<string, Ruling | null>; language?: string | null; players_see_odds?: boolean | null; trigger_targets?: "everyone" | "players" | null }
export interface ConfigureStream { type: "configure-stream"; id: string; theme?: "dark" | "light" | "parchment" | null; position?: "bottom" | "bottom-left" | "bottom-right" | "top" | "top-left" | "top-right" | null; scale?: number | null; layout?: "log" | "party" | "popup" | null; tone?: "graphic" | "mild" | "plain" | null; delay?: number | null; whole_fight?: boolean | null }
export interface Contest { by: "contest"; difficulty: integer; skill?: string; one_try?: boolean; open_ended?: boolean }
export interface ControlToken { type: "control-token"; id: string; token: string; device: string }
export interface CorrectBody { type: "correct-body"; id: string; creature: Sheet | string; correction?: Correction | null }
export interface Correction { plan?: string | null; counts?: Record<string, integer>; custom?: CustomPart[]; appears_as?: string | null; parts?: Record<string, PartSettings>; stats?: StatOverrides }
export interface CreateTable { type: "create-table"; id: string; title: string }
export interface CreatureDetail { view: CreatureView; sheet: Sheet; counts: Record<string, integer>; parts: PartView[]; aims: PublicAim[]; correction?: Correction | null; no_called_shots?: boolean; save_negates?: boolean; unapplied?: integer; body_unsure?: boolean }
export interface CreatureView { id: string; name: string; label: string; body: string; hp: integer; max_hp: integer; temp_hp: integer; speed: number; exhaustion: integer; conditions: string[]; wounds: WoundView[]; effects: PublicEffect[]; hosted?: boolean; synced?: boolean; operation?: Operation | null; retracted_effects?: string[] }
export interface Creatures { type: "creatures"; id: string; creatures: CreatureDetail[] }
export interface CustomPart { id: string; kind: string; name?: string; secret?: boolean }
export interface Damage { type: "damage"; parts: DamageDice[]; critical?: boolean; extra?: boolean; source?: string }
export interface DamageDice { formula: string; type?: string; properties?: string[] }
export interface DealtElsewhere { type: "dealt-elsewhere"; id: string; incident: string; amount: integer }
export interface Defences { type: "defences"; creature: string; parts: Harm[]; multiplier?: number }
export interface DeviceView { id: string; role: "control" | "foundry" | "gm" | "viewer"; name: string; origin: string | null; paired: number; connected: boolean; you: boolean; host?: boolean }
export interface Devices { type: "devices"; id: string; devices: DeviceView[] }
export interface Discord { type: "discord"; id: string; status: DiscordStatus }
export interface DiscordStatus { state: "off" | "posting" | "retrying" | "stopped"; address?: string | null; problem?: string | null; waiting?: integer; test?: "none" | "posted" | "waiting" }
export interface Drop { kind: "drop"; strapped?: boolean; weapons_only?: boolean }
export interface DropIncident { type: "drop"; id: string; incident: string; missing?: boolean }
export interface Duellist { creature?: Sheet | string | null; weapon?: Weapon | null; attacks?: integer | null }
export interface EarlierLines { type: "earlier-lines"; id: string; lines: Line[] }
export interface EndCombat { type: "end-combat"; id: string; combat: string; age?: number }
export interface Ending { wound: Wound; reason: "gm" | "healing" | "magic" | "regeneration" | "spell" | "time" | "treatment" }
export interface Error { type: "error"; code: "busy" | "cancelled" | "conflict" | "forbidden" | "id-reused" | "internal" | "invalid" | "malformed" | "not-found" | "not-writer" | "refused" | "stale" | "storage" | "too-fast" | "too-large" | "too-many-attempts" | "unauthorised" | "version" | "wrong-code"; message: string; id?: string | null; field?: string | null }
export interface Estimate { mean: number; low: number; high: number }
export interface Exhaust { kind: "exhaust"; levels?: string }
export interface Expiry { seconds: integer; slot?: string | null; through?: boolean }
export interface ExtraDamage { message: string; blow: Blow; label?: string }
export interface ExtraRollView { message: string; label: string; amount: integer }
export interface Fact { key: string; text: string; question: Roll | Attack | Save | Check | Damage | Defences | Regeneration | Choice | Proposal; answer: Rolled | Blow | Picked | Figure | Ruling }
export interface FactSheet { incident: string; revision: integer; answers: Fact[]; parts?: Record<string, string>; ac?: integer | null; damage?: integer | null; multiplier?: number }
export interface Facts { type: "facts"; id: string; facts: FactSheet }
export interface Figure { type: "figure"; amount: integer }
export interface Findings { rules: string; options: Record<string, boolean | integer | string>; aim: string; duels: integer; rounds: Estimate; hero_wins: Estimate; hero_maimed: Estimate; hero_killed: Estimate; unfinished: number; picks: Record<string, number>; always: string | null }
export interface Forbid { kind: "forbid"; what: string; percent?: integer }
export interface GetBackups { type: "get-backups"; id: string }
export interface GetControlToken { type: "get-control-token"; id: string }
export interface GetCreatures { type: "get-creatures"; id: string; ids?: string[] | null }
export interface GetDevices { type: "get-devices"; id: string }
export interface GetDiscord { type: "get-discord"; id: string }
export interface GetFacts { type: "get-facts"; id: string; incident: string }
export interface GetHistory { type: "get-history"; id: string; creature: string; before?: integer | null }
export interface GetIncidents { type: "get-incidents"; id: string; ids: string[] }
export interface GetInstallation { type: "get-installation"; id: string }
export interface GetLines { type: "get-lines"; id: string; before: integer }
export interface GetMenu { type: "get-menu"; id: string; sheets?: Sheet[] }
export interface GetOdds { type: "get-odds"; id: string; target: Sheet | string; weapon: Weapon; attacker?: Sheet | string | null; advantage?: boolean; disadvantage?: boolean; for_player?: boolean; request?: Request | null }
export interface GetPairingCode { type: "get-pairing-code"; id: string; for_foundry?: boolean }
export interface GetPortraits { type: "get-portraits"; id: string; keys: string[] }
export interface GetPreparation { type: "get-preparation"; id: string; creature: Sheet | string; draft?: Correction | null }
export interface GetPreview { type: "get-preview"; id: string; command: Amend | Undo | Redo | Approve | Veto }
export interface GetRulebooks { type: "get-rulebooks"; id: string }
export interface GetSetup { type: "get-setup"; id: string }
export interface GetTables { type: "get-tables"; id: string }
export interface GetTimeline { type: "get-timeline"; id: string; creature: string; before?: TimelineCursor | null }
export interface GetViewerLink { type: "get-viewer-link"; id: string }
export interface GiveCare { type: "care"; id: string; target: Sheet | string; remedy: Remedy; private?: boolean; reported?: boolean }
export interface Harm { amount: integer; type?: string; properties?: string[]; dice?: string; critical?: integer }
export interface Held { name: string; side?: "both" | "left" | "right"; id?: string | null; weapon?: boolean; strapped?: boolean }
export interface Hello { type: "hello"; protocol: integer; token: string; world?: string | null; epoch?: string | null; after?: integer | null; sandbox?: boolean; table?: string | null; version?: string | null }
export interface History { type: "history"; id: string; incidents: IncidentView[]; next?: integer | null }
export interface HpCause { damage?: integer; healing?: integer; temp?: integer; restores_hp?: boolean; clears_temp?: boolean; recovers_exhaustion?: integer; manual?: boolean }
export interface HpChanged { type: "hp-changed"; id: string; target: Sheet; change: integer; was: integer; private?: boolean; cause?: HpCause | null; was_temp?: integer | null; message?: string | null; age?: number }
export interface HpCheck { type: "hp-check"; hp: integer; now: integer; max_hp: integer; healed: integer; later: integer; amend: integer; alternative?: integer | null; reason?: "checkpoint" | "death"; refresh_count?: integer }
export interface HpEventView { id: string; text: string; before: HpValues; after: HpValues; checkpoint?: boolean; secret?: boolean }
export interface HpValues { hp: integer; temp_hp: integer; max_hp: integer }
export interface Impact { creature: string; healed?: integer; damage?: integer; loss?: integer; exhaustion?: integer; dropped?: Held[]; inflicted?: Wound[]; changed?: Wound[]; ended?: Ending[]; bled?: Record<string, integer> }
export interface Impair { kind: "impair"; state: "destroyed" | "disabled" }
export interface IncidentView { id: string; kind: "attempt" | "care" | "edit" | "removal" | "shot" | "time" | "treatment" | "turn"; status: "done" | "dropped" | "held" | "lapsed" | "missing" | "open" | "undone"; revision: integer; text: string; target: string; outcome: Outcome; working: string[]; public: PublicIncident; private?: boolean; card?: boolean; carded?: boolean; applies_hp?: boolean; attacker?: string | null; message?: string | null; damage_message?: string | null; prompt?: Prompt | null; at?: number; held?: string[]; overrides?: OverrideView[]; extra_rolls?: ExtraRollView[]; approvable?: boolean; replay_notes?: string[]; returned?: boolean; hp_lost?: integer; hp_healed?: integer; reactions?: ("resist" | "shield")[] }
export interface Incidents { type: "incidents"; id: string; incidents: IncidentView[] }
export interface InstallModule { type: "install-module"; id: string }
export interface Installation { type: "installation"; id: string; directory?: string | null; status?: "current" | "newer" | "older" | null; problem?: string }
export interface ItemReference { name: string; id?: string }
export interface LabReport { type: "lab-report"; id: string; seed: integer; findings: Findings[] }
export interface Line { n: integer; at: number; kind: "attempt" | "care" | "edit" | "removal" | "shot" | "time" | "treatment" | "turn" | "damage" | "fight-end" | "fight-start" | "healing" | "mark" | "round" | "notice"; text: string; details?: string[]; incident?: PublicIncident | null; correction?: boolean; creature?: PublicCreature | null; down?: boolean; key?: string | null; withdrawn?: boolean; replayed?: boolean; late?: boolean; attacker_id?: string | null; target_id?: string | null; highlight?: boolean }
export interface Lines { type: "lines"; lines: Line[]; stage?: Stage | null }
export interface LoseHp { kind: "lose-hp"; percent: integer }
export interface LowerMaxHp { kind: "lower-max-hp"; amount?: string }
export interface MagicTotal { by: "magic-total" }
export interface Mark { type: "mark"; id: string; highlight?: boolean }
export interface Menu { type: "menu"; id: string; menu: PublicMenu }
export interface Note { kind: "note"; text: string }
export interface Odds { rules: string; plain: Chances; parts: Chances[] }
export interface OddsTable { type: "odds"; id: string; odds: Odds }
export interface Ok { type: "ok"; id: string; incident?: string | null; update?: Update | null; repeat?: boolean; action?: ActionResult | null }
export interface OpenPractice { type: "open-practice"; id: string; rehearse?: boolean }
export interface Operation { id: string; incident: string; heal?: integer; damage?: integer; loss?: integer; exhaustion?: integer; drop?: string[]; message?: string | null; return_hp?: integer; return_temp?: integer; equip?: string[]; override?: boolean; max_hp?: integer }
export interface OptionView { name: string; default: boolean | integer | string; text: string; choices?: string[]; label?: string; choice_labels?: Record<string, string> }
export interface Outcome { impacts: Impact[]; working?: Step[]; part?: Part | null; hit?: boolean | null; on_target?: boolean; critical?: boolean; rolled_damage?: integer | null; saves?: SaveResult[]; succeeded?: boolean | null; overflow?: integer; trigger?: "critical" | "massive-damage" | "zero-hp" | null }
export interface OverrideView { kind: string; by: string; at: number; reason?: string }
export interface Pair { type: "pair"; protocol: integer; code: string; device?: string; world?: World | null; language?: string | null; token?: string | null }
export interface Paired { type: "paired"; token: string; role: "control" | "foundry" | "gm" | "viewer"; table: string; host?: boolean }
export interface PairingCode { type: "pairing-code"; id: string; code: string; seconds: integer }
export interface Part { id: string; kind: string; place?: string; name?: string; secret?: boolean; renamed?: boolean }
export interface PartSettings { name?: string; secret?: boolean; removed?: boolean; ac?: integer | null; hp?: integer; damage_threshold?: integer; wounds?: string[]; note?: string; disables?: ItemReference[] }
export interface PartView { id: string; kind: string; name: string; state?: "destroyed" | "disabled" | "hurt" | "whole"; hp?: integer | null; max_hp?: integer | null; secret?: boolean }
export interface Picked { type: "picked"; option: string }
export interface Pool { kind: "pool"; hp?: integer; percent?: integer }
export interface Portraits { type: "portraits"; id: string; keys: string[] }
export interface Preparation { type: "preparation"; id: string; preparation: PreparationView }
export interface PreparationView { correction: Correction; plan: string; counts: Record<string, integer>; parts: PreparedPart[]; inferred_plan: string; plans: string[]; kinds: Record<string, string>; wounds: Record<string, string>; stat_choices: Record<string, Record<string, string>>; unsure?: boolean; opposed?: boolean; coverage?: boolean }
export interface PreparedPart { id: string; kind: string; name: string; has_rules?: boolean; removed?: boolean; secret?: boolean; covered?: boolean }
export interface Preview { type: "preview"; id: string; before: IncidentView; after: IncidentView; changes: string[]; bleeding?: integer; has_later_events?: boolean }
export interface Progress { type: "progress"; query: string; done: integer; total: integer }
export interface Prompt { key: string; question: Roll | Attack | Save | Check | Damage | Defences | Regeneration | Choice | Proposal | HpCheck; to: "damage" | "gm" | "host" | "owner"; creature: string; text: string; due?: number | null; public_question?: Roll | Attack | Save | Check | Damage | Defences | Regeneration | Choice | Proposal | null }
export interface Proposal { type: "proposal"; words: string; wounds: Record<string, string>; default: Ruling; advice?: string[] }
export interface PublicAim { part: string; kind: string; name: string; text: string; cost: string; ac?: integer; penalty?: integer; mode?: "disadvantage" | "normal"; fallback?: boolean; fixed?: boolean }
export interface PublicBody { plan: string; counts: Record<string, integer>; wounds?: PublicMark[] }
export interface PublicCreature { id: string; name: string; body: string; counts: Record<string, integer>; player?: boolean; health?: "bloodied" | "down" | "hurt" | "near-death" | "unhurt" | null; wounds?: PublicWound[]; portrait?: string | null }
export interface PublicEffect { id: string; key: string; name: string; description: string; part_kind?: string | null; statuses?: string[]; modifiers?: PublicModifier[]; fails_saves?: string[]; reminders?: string[]; speed?: Record<string, number>; ac?: integer; condition?: string | null; max_hp_loss?: integer; disables?: ItemReference[] }
export interface PublicIncident { id: string; kind: "attempt" | "care" | "edit" | "removal" | "shot" | "time" | "treatment" | "turn"; status: "done" | "dropped" | "held" | "lapsed" | "missing" | "open" | "undone"; text: string; target: string; attacker?: string | null; part?: string | null; part_name?: string | null; result?: "critical" | "hit" | "miss" | "plain-hit" | null; attack?: PublicRoll | null; damage?: integer | null; saves?: PublicSave[]; wounds?: PublicWound[]; ended?: PublicWound[]; part_kind?: string | null; damage_type?: string | null; triggered?: boolean }
export interface PublicMark { effect: string; name: string; part?: string | null; site?: PublicSite | null; treatable?: boolean }
export interface PublicMenu { rules: string; aims: Record<string, PublicAim[]>; creatures: Record<string, string>; default: string; costs?: Record<string, Record<string, string>>; who_may_aim?: "everyone" | "monsters" | "players"; bodies?: Record<string, PublicBody>; own_words?: boolean; every_hit?: boolean; aimed_healing?: boolean; players_see_odds?: boolean; opposed?: boolean; aim_overrides?: Record<string, Record<string, AimOverride>>; triggers?: boolean; maneuvers?: boolean }
export interface PublicModifier { rule: RollModifier; label: string; side?: "left" | "right" | null }
export interface PublicRoll { total: integer; faces?: integer[] }
export interface PublicSave { ability: string; passed: boolean; text: string }
export interface PublicSite { id: string; kind: string; state: "destroyed" | "disabled" | "hurt" }
export interface PublicWound { key: string; name: string; bearer: string; text: string; part?: string | null; duration?: string; cures?: string; lasting?: boolean; site?: PublicSite | null }
export interface Reading { sheet: Sheet; dealt?: integer | null; hp_change?: integer | null }
export interface Receipt { hp?: integer; temp?: integer; exhaustion?: integer; dropped?: string[]; missing?: boolean; max_hp?: integer }
export interface RecordingMark { id: string; at: number }
export interface Redo { type: "redo"; id: string; incident: string; revision: integer; by?: string; reason?: string }
export interface Refill { by: "refill"; shared?: boolean }
export interface Regenerating { by: "regeneration" }
export interface Regeneration { type: "regeneration"; creature: string; usual: integer }
export interface Remedy { amount?: integer; source?: "long-rest" | "magic" | "other" | "regeneration" | "short-rest"; spell?: string | null; level?: integer; wound?: string | null; part?: string | null }
export interface RemoveDiscord { type: "remove-discord"; id: string }
export interface RemoveMark { type: "remove-mark"; id: string; mark: string }
export interface RemoveWound { type: "remove-wound"; id: string; creature: string; wound: string; by?: string; reason?: string }
export interface RenameDevice { type: "rename-device"; id: string; device: string; name: string }
export interface RenameTable { type: "rename-table"; id: string; table: string; title: string }
export interface Request { preset?: string | null; words?: string; maneuver_dc?: integer | null; eyestalk?: integer | null; ray_seen?: boolean }
export interface Rest { by: "rest"; rest?: "long" | "short"; count?: integer }
export interface RetimeWound { type: "retime-wound"; id: string; creature: string; wound: string; seconds?: integer | null; by?: string; reason?: string }
export interface Reveal { type: "reveal"; id: string; incident: string; revision: integer; by?: string; reason?: string }
export interface Revoke { type: "revoke"; id: string; device: string }
export interface Roll { type: "roll"; name: string; purpose: string; formula: string }
export interface RollDamage { type: "damage"; id: string; card: string; blow: Blow; targets?: Reading[]; base_dice?: string; message?: string | null; private?: boolean; late?: boolean; dealt_elsewhere?: integer; attack?: string | null; extra?: boolean; label?: string; age?: number }
export interface RollModifier { kind: "modifier"; rolls: ("attack" | "check" | "damage" | "save")[]; mode?: "advantage" | "disadvantage" | "no-ability-bonus" | null; abilities?: ("cha" | "con" | "dex" | "int" | "str" | "wis")[]; skills?: string[]; tag?: string | null; usual?: boolean; against?: boolean; bonus?: integer }
export interface Rolled { type: "rolled"; total: integer; natural?: integer; faces?: integer[]; formula?: string; critical?: boolean; ability?: "cha" | "con" | "dex" | "int" | "str" | "wis" | null; passed?: boolean }
export interface RulebookView { id: string; name: string; summary: string; options: OptionView[]; wounds?: Record<string, string>; opposed?: boolean; every_hit?: boolean }
export interface Rulebooks { type: "rulebooks"; id: string; rulebooks: RulebookView[]; plans?: string[]; problems?: string[]; languages?: Record<string, string>; files?: Record<string, string> }
export interface Ruling { type: "ruling"; wound?: string; penalty?: integer; save?: "cha" | "con" | "dex" | "int" | "str" | "wis"; save_advantage?: boolean; duration?: string | null; action_ends?: boolean | null; name?: string; text?: string; part?: string | null; veto?: boolean }
export interface RunAction { type: "run-action"; id: string; action: "approve-next" | "blank" | "mark" | "pause" | "resume" | "unblank" | "undo-last" }
export interface Save { type: "save"; purpose: string; creature: string; abilities: ("cha" | "con" | "dex" | "int" | "str" | "wis")[]; dc: integer; formula: string; advantage?: boolean }
export interface SaveResult { ability: "cha" | "con" | "dex" | "int" | "str" | "wis"; dc: integer; passed: boolean; total?: integer | null; key?: string }
export interface Seen { type: "seen"; id: string; sheets?: Sheet[]; gone?: string[]; present?: string[] | null }
export interface SetDiscord { type: "set-discord"; id: string; address: string }
export interface SetExceptions { type: "set-exceptions"; id: string; creature: Sheet | string; no_called_shots?: boolean; save_negates?: boolean }
export interface SetPartHp { type: "set-part-hp"; id: string; creature: string; part: string; hp: integer; by?: string; reason?: string }
export interface SetTime { type: "time"; id: string; seconds: number; combats?: string[] | null; age?: number }
export interface Settings { rules: string; options?: Record<string, boolean | integer | string>; prompt_seconds?: number; review?: "all" | "none" | "severe"; paused?: boolean; who_may_aim?: "everyone" | "monsters" | "players"; presets?: Record<string, Ruling>; edition?: string | null; language?: string; players_see_odds?: boolean; trigger_targets?: "everyone" | "players" }
export interface Setup { type: "setup"; id: string; is_practice: boolean; has_world: boolean; is_paired: boolean; has_failed_pairing: boolean; module_status: "current" | "newer" | "older" | null; has_chosen_rules: boolean; has_shots: boolean; has_rehearsed: boolean; has_overlay: boolean }
export interface Sheet { id: string; stats: Stats; label?: string; player?: boolean; hidden?: boolean; last_operation?: string | null; actor?: string | null; trays?: Record<string, TrayDamage>; form?: string | null; original?: string | null; replaces?: string | null; portrait?: string | null }
export interface Shoot { type: "shot"; id: string; attacker: Sheet | string; target: Sheet | string; weapon?: Weapon; part?: string | null; request?: Request | null; bystanders?: (Sheet | string)[]; advantage?: boolean; disadvantage?: boolean; attack?: Rolled | null; faces?: Record<string, integer[]>; choices?: Record<string, string>; card?: string | null; missed?: boolean; message?: string | null; private?: boolean; conceal_result?: boolean }
export interface Simulate { type: "simulate"; id: string; variants: Variant[]; hero?: Duellist; foe?: Duellist; duels?: integer; seed?: integer }
export interface SkillCheck { by: "check"; dc: integer; skill?: string; actions?: string }
export interface Slot { id: string; creature: string }
export interface Speed { kind: "speed"; multiply?: number; add?: integer; floor?: integer; movement?: "fly" | "walk"; stacks?: boolean; legs_out?: integer }
export interface Spell { by: "spell"; spells: string[]; level?: integer | null; regrows?: boolean }
export interface Stage { settings: StreamSettings; party?: PublicCreature[]; language?: string }
export interface StatOverrides { armour?: integer | null; armour_at?: Record<string, integer> | null; covered?: string[] | null; wound_table?: string | null; defence?: integer | null; endurance?: integer | null; size_rating?: integer | null; size_modifier?: integer | null; lacks?: string[] | null }
export interface State { type: "state"; writer: boolean; settings: Settings; incidents: IncidentView[]; creatures: CreatureView[]; combats?: CombatView[]; foundry_online?: boolean; stream?: StreamSettings; marks?: RecordingMark[] }
export interface Stats { hp: integer; name?: string; type?: string; size?: string; body?: string | null; ac?: integer | null; max_hp?: integer | null; temp_hp?: integer; speed?: number; fly?: number; swim?: number; climb?: number; burrow?: number; hover?: boolean; units?: "ft" | "m"; saves?: Record<string, integer>; scores?: Record<string, integer>; proficiencies?: string[]; feats?: string[]; exhaustion?: integer; conditions?: string[]; condition_immunities?: string[]; resistances?: string[]; immunities?: string[]; vulnerabilities?: string[]; regeneration?: integer | null; holding?: Held[]; armour?: integer | null; armour_at?: Record<string, integer>; covered?: string[]; wound_table?: string | null; defence?: integer | null; endurance?: integer | null; size_rating?: integer | null; size_modifier?: integer | null; lacks?: string[]; damage_modifiers?: Record<string, integer>; damage_threshold?: integer; resistance_bypasses?: string[]; immunity_bypasses?: string[]; vulnerability_bypasses?: string[]; modifier_bypasses?: string[]; legendary?: boolean; attacks?: string[] }
export interface Status { kind: "status"; status: string }
export interface Step { rule: string; values?: Record<string, integer | string>; roll?: Rolled | null }
export interface StreamSettings { theme?: "dark" | "light" | "parchment"; position?: "bottom" | "bottom-left" | "bottom-right" | "top" | "top-left" | "top-right"; scale?: number; layout?: "log" | "party" | "popup"; tone?: "graphic" | "mild" | "plain"; delay?: number; whole_fight?: boolean; blank?: boolean }
export interface Synced { type: "synced"; id: string; effects?: Record<string, string[]>; cards?: Record<string, integer>; sheets?: Sheet[] }
export interface TableChosen { type: "table-chosen"; id: string; table: string }
export interface TableView { id: string; title: string; is_practice: boolean; has_world: boolean }
export interface Tables { type: "tables"; id: string; tables: TableView[]; default: string }
export interface Timeline { type: "timeline"; id: string; entries: TimelineEntry[]; segment_count: integer; next?: TimelineCursor | null }
export interface TimelineCursor { segment: integer; offset?: integer; history_index?: integer | null }
export interface TimelineEntry { at: number; event?: HpEventView | null; incident?: IncidentView | null }
export interface TrayDamage { amount: integer; hp?: integer; temp?: integer; private?: boolean }
export interface Treat { type: "treat"; id: string; target: Sheet | string; wound: string; helper: Sheet | string; bonus?: integer; faces?: Record<string, integer[]> }
export interface TryDiscord { type: "try-discord"; id: string }
export interface Turn { type: "turn"; id: string; combat: string; round: integer; order: Slot[]; position: integer; sheet?: Sheet | null; age?: number }
export interface Undo { type: "undo"; id: string; incident: string; revision: integer; by?: string; reason?: string }
export interface Update { type: "update"; incidents?: IncidentView[]; creatures?: CreatureView[]; lines?: Line[]; settings?: Settings | null; combats?: CombatView[]; gone?: string[]; foundry_online?: boolean | null; stream?: StreamSettings | null; discord?: DiscordStatus | null; title?: string | null; menu?: PublicMenu | null; menu_outdated?: boolean; marks?: RecordingMark[] | null }
export interface Variant { rules: string; options?: Record<string, boolean | integer | string>; aim?: string; foe_aim?: string | null }
export interface Veto { type: "veto"; id: string; incident: string; revision: integer; by?: string; reason?: string }
export interface ViewerLink { type: "viewer-link"; id: string; token: string; path: string }
export interface Weapon { damage?: DamageDice[]; bonus?: integer; name?: string; base_dice?: string; ranged?: boolean; tags?: string[]; thin?: boolean | null }
export interface Welcome { type: "welcome"; protocol: integer; server: string; table: string; title: string; role: "control" | "foundry" | "gm" | "viewer"; epoch: string; latest: integer; resumed: boolean; stage?: Stage | null; host?: boolean }
export interface World { id: string; title: string }
export interface Wound { id: string; key: string; name: string; part: Part | null; effects: (Status | Impair | RollModifier | Forbid | Speed | Armour | Pool | Bleed | Note | Exhaust | Drop | LoseHp | LowerMaxHp)[]; cures?: (AnyHealing | MagicTotal | Regenerating | AimedHealing | Refill | Rest | Spell | Act | SkillCheck | Contest)[]; ends?: Expiry | null; seconds?: integer | null; instant?: boolean; stacking?: "add" | "refresh"; lasting?: boolean; damage?: integer; until?: string | null; bodily?: boolean; mended?: integer; actions_left?: integer | null; drained?: integer; leaves?: Wound | null; worsens?: Wound | null; milder?: Wound | null; max_hp_loss?: integer; short_rests?: integer; long_rests?: integer }
export interface WoundView { id: string; effect: string; name: string; text: string; part?: string | null; seconds_left?: integer | null; left?: string; cures?: string; bleeds?: boolean; treatable?: boolean; shown?: boolean; key?: string }
export type Inbound = Pair | Hello | Shoot | RollDamage | AnswerPrompt | DropIncident | Applied | DealtElsewhere | Synced | Seen | ChangeForm | Turn | EndCombat | SetTime | GiveCare | HpChanged | Treat | Configure | ConfigureStream | Blank | Mark | RemoveMark | RunAction | CorrectBody | SetExceptions | Approve | Veto | Undo | Redo | Reveal | Amend | AddWound | RetimeWound | RemoveWound | SetPartHp | GetMenu | GetIncidents | GetRulebooks | GetPreview | GetFacts | GetCreatures | GetPreparation | GetHistory | GetTimeline | GetLines | GetViewerLink | GetControlToken | GetDevices | Revoke | RenameDevice | GetSetup | GetPairingCode | GetTables | CreateTable | RenameTable | OpenPractice | GetInstallation | InstallModule | GetBackups | GetDiscord | SetDiscord | TryDiscord | RemoveDiscord | GetPortraits | AddPortrait | GetOdds | Simulate | Cancel;
export type Outbound = Paired | Welcome | Lines | State | Update | Progress | Error | Ok | Menu | Incidents | Rulebooks | ViewerLink | ControlToken | Portraits | Preview | Facts | Creatures | Preparation | History | Timeline | EarlierLines | Devices | Discord | OddsTable | LabReport | Setup | PairingCode | Tables | TableChosen | Installation | Backups;
