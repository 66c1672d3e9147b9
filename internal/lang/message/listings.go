package message

// This file names the columns and values of the listings that the inspector decodes.
// Clients of other versions match them by their text, so the text must not change.

// These are the columns of the "components" listing.
const (
	ComponentsColumnName     = "component"
	ComponentsColumnEntities = "entities"
	ComponentsColumnFrom     = "from"
	ComponentsColumnType     = "type"
	// ComponentsColumnBytes comes last, because scripts may read the older columns by position.
	ComponentsColumnBytes = "bytes"
)

// These are the columns of the "systems" listing.
const (
	SystemsColumnName    = "system"
	SystemsColumnNext    = "next"
	SystemsColumnState   = "state"
	SystemsColumnRuns    = "runs"
	SystemsColumnReads   = "reads"
	SystemsColumnWrites  = "writes"
	SystemsColumnTouched = "touched"
	SystemsColumnMeanMS  = "mean_ms"
	SystemsColumnWorstMS = "worst_ms"

	SystemsColumnSpawned   = "spawned"
	SystemsColumnDespawned = "despawned"
	// SystemsColumnSource is present only if the file and line of some Go system are known.
	SystemsColumnSource = "source"
)

// These are the columns of the "watches" listing.
const (
	WatchesColumnNumber     = "watch"
	WatchesColumnExpression = "expression"
	WatchesColumnNow        = "now"
	WatchesColumnMin        = "min"
	WatchesColumnMax        = "max"
	WatchesColumnRecent     = "recent"
)

// These are the columns of the "breaks" listing.
const (
	BreaksColumnNumber = "break"
	BreaksColumnStops  = "stops"
	BreaksColumnHits   = "hits"
	BreaksColumnState  = "state"
)

// These are the values of [ComponentsColumnFrom], which says where a type was defined.
const (
	FromGo       = "Go"
	FromGame     = "game"
	FromInferred = "inferred"
	FromDefine   = "define"
)

// These are the values of [SystemsColumnState].
const (
	SystemOn        = "on"
	SystemOff       = "off"
	SystemFailed    = "failed"
	SystemNotLoaded = "not loaded"
)

// RunsAlways appears in [SystemsColumnRuns] if the system also runs while the world is paused.
const RunsAlways = "always"

// These are the events of the "timeline" listing.
const (
	TimelineStart = "start"
	TimelineEnd   = "end"
	TimelineEdit  = "edit"
	TimelineStop  = "stop"
)

// RecordAdvice comes near the end of a note from "why" that advises recording. The names of the
// components follow it, separated by ", ".
const RecordAdvice = "from now on: record "
