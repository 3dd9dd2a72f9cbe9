// A system with no derived data that the module reads: Mörk Borg, or an unknown system.
import "./core-statuses.mjs";
