"""What a client sends: a greeting, then commands and queries."""

# ruff: noqa: F403, F405 - one name for all of them
from called_shots_bridge.protocol.commands.basics import *
from called_shots_bridge.protocol.commands.management import *
from called_shots_bridge.protocol.commands.overrides import *
from called_shots_bridge.protocol.commands.play import *
from called_shots_bridge.protocol.commands.queries import *
from called_shots_bridge.protocol.commands.settings import *

AnyCommand = (
    Shoot
    | RollDamage
    | AnswerPrompt
    | DropIncident
    | Applied
    | DealtElsewhere
    | Synced
    | Seen
    | ChangeForm
    | Turn
    | EndCombat
    | SetTime
    | GiveCare
    | HpChanged
    | Treat
    | Configure
    | ConfigureStream
    | Blank
    | Mark
    | RemoveMark
    | RunAction
    | CorrectBody
    | SetExceptions
    | Approve
    | Veto
    | Undo
    | Redo
    | Reveal
    | Amend
    | AddWound
    | RetimeWound
    | RemoveWound
    | SetPartHp
)
AnyQuery = (
    GetMenu
    | GetIncidents
    | GetRulebooks
    | GetPreview
    | GetFacts
    | GetCreatures
    | GetPreparation
    | GetHistory
    | GetTimeline
    | GetLines
)
DeviceQuery = GetViewerLink | GetControlToken | GetDevices | Revoke | RenameDevice
ManagementQuery = (
    GetSetup
    | GetPairingCode
    | GetTables
    | CreateTable
    | RenameTable
    | OpenPractice
    | GetInstallation
    | InstallModule
    | GetBackups
)
DiscordQuery = GetDiscord | SetDiscord | TryDiscord | RemoveDiscord
PortraitQuery = GetPortraits | AddPortrait
AnalysisQuery = GetOdds | Simulate | Cancel
Inbound = (
    Pair
    | Hello
    | AnyCommand
    | AnyQuery
    | DeviceQuery
    | ManagementQuery
    | DiscordQuery
    | PortraitQuery
    | AnalysisQuery
)
