package core

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// PartialRecorder is a [Control] whose history covers only some of the game's tables.
type PartialRecorder interface {
	// RecordedFrom returns the first count of complete ticks from which history has every change to a
	// table. ok is false if the table is not being recorded.
	RecordedFrom(table *column.Layout) (tick int64, ok bool)
}

// UnrecordedError is the error of reading a table at a tick for which history does not have it.
type UnrecordedError struct{ message string }

func (e UnrecordedError) Error() string { return e.message }

// WithPast calls fn with a view of the world's history. present is an open read-only transaction.
func (w *World) WithPast(present *journal.Tx, fn func(*journal.Past) error) error {
	source := journal.PastSource{Present: present, CheckRecorded: w.CheckRecorded}
	if recorder, ok := w.control.(interface{ shadowTables() journal.Shadow }); ok {
		source.Shadow = recorder.shadowTables()
	}
	if present.External() {
		// A game's ids can be resolved only after its entities have been listed.
		present.Page(present.Entities(), 0)
	}
	return w.history.WithPast(source, fn)
}

// RecordedFrom is [PartialRecorder.RecordedFrom] for any world. It does not consider how far back
// history reaches, and so gives tick 0 for a table that is always recorded.
func (w *World) RecordedFrom(table *column.Layout) (tick int64, ok bool) {
	recorder, isPartial := w.control.(PartialRecorder)
	if !isPartial || !journal.IsExternal(table) || w.Capabilities().Can(capability.FullHistory) {
		return 0, true
	}
	return recorder.RecordedFrom(table)
}

// CheckRecorded returns an [UnrecordedError] if history may lack changes to a table since a tick.
func (w *World) CheckRecorded(table *column.Layout, tick int64) error {
	from, recorded := w.RecordedFrom(table)
	if recorded && from <= tick {
		return nil
	}

	subject := names.Quote(table.Name)
	advice := "record " + subject
	if table == backend.Alive {
		subject = "which entities were alive"
		advice = "record NAME"
	}
	if recorded {
		return UnrecordedError{fmt.Sprintf("%s is recorded only from tick %d on", subject, from)}
	}
	return UnrecordedError{fmt.Sprintf("%s is not recorded; history has %s; to follow it from now on: %s",
		subject, w.listRecorded(), advice)}
}

// listRecorded names the game's tables that have a history.
func (w *World) listRecorded() string {
	var recorded []string
	for _, t := range w.store.Tables() {
		if _, ok := w.RecordedFrom(t.Layout); ok && t.External {
			recorded = append(recorded, names.Quote(t.Name))
		}
	}
	if recorded == nil {
		return "none of the game's components"
	}
	return strings.Join(recorded, ", ")
}

func (g *externalGame) shadowTables() journal.Shadow { return g.shadow }

// RecordedFrom implements [PartialRecorder].
func (g *externalGame) RecordedFrom(table *column.Layout) (tick int64, ok bool) {
	return g.shadowedAt[table], g.isShadowed(table)
}

// maxStopTicks limits how many stops a world remembers.
const maxStopTicks = 1000

// StopTicks returns the ticks in which the world paused by itself, oldest first. The caller must not
// change the slice.
func (w *World) StopTicks() []int64 { return w.stopTicks }

// noteStopTick remembers that the world has just paused by itself.
func (w *World) noteStopTick() {
	w.stopTicks = w.stopTicks[max(len(w.stopTicks)+1-maxStopTicks, 0):]
	w.stopTicks = append(w.stopTicks, w.store.Meta.TickUnderWay())
}
