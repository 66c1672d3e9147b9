package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// infoRecord collects the named values that the info command shows.
type infoRecord struct {
	names  []string
	values []any
}

func (info *infoRecord) add(name string, v any) {
	info.names = append(info.names, name)
	info.values = append(info.values, v)
}

func listInfo(r *runner) message.Rows {
	state := r.world.State()
	info := &infoRecord{}

	info.add("backend", state.Backend)
	if origin := r.world.Origin(); origin != nil {
		for _, fact := range origin.Facts() {
			info.add(fact.Name, fact.Text)
		}
	}
	info.add("read-only", r.session.options.ReadOnly || !r.can(capability.Edit))
	info.addContents(r.tx())
	info.addClock(&r.tx().Meta, state)
	if !r.can(capability.FullHistory) {
		info.add("recorded", stringValues(r.recordedComponents()))
	}
	info.add("history", historyText(r.world.History(), &r.tx().Meta))
	for _, t := range r.tx().Tables() {
		if t.Inferred {
			info.add("inferred "+t.Name, r.typeText(t))
		}
	}
	return message.Rows{Record: true, Columns: info.names, Rows: [][]any{info.values}}
}

// addContents adds the counts of what the world holds, and its indexes.
func (info *infoRecord) addContents(tx *journal.Tx) {
	var components, resources int64
	for _, t := range tx.Tables() {
		if t.Resource {
			resources++
		} else {
			components++
		}
	}
	info.add("entities", int64(tx.Len(tx.Entities())))
	info.add("components", components)
	info.add("resources", resources)
	info.add("systems", int64(len(tx.Meta.Systems)))
	if fields := indexedFields(tx); fields != nil {
		info.add("indexes", stringValues(fields))
	}
}

// addClock adds where the world is in time, and how it advances.
func (info *infoRecord) addClock(meta *journal.Meta, state core.State) {
	var next, rate any
	if state.Next != "" {
		next = state.Next
	}
	if !state.Paced { // a game that sets its own pace ignores the rate
		rate = meta.Rate
	}
	info.add("tick", meta.Tick)
	info.add("next system", next)
	info.add("paused", state.Paused)
	if state.Stop != nil {
		info.add("stopped", state.Stop.Message)
	}
	info.add("rate", rate)
	info.add("seed", meta.Seed)
}

// historyText says how far back history reaches, and how much memory it uses.
func historyText(history *journal.History, meta *journal.Meta) string {
	reach := "only part of this tick"
	if earliest := history.EarliestTick(meta.Clock); earliest <= meta.Tick {
		reach = fmt.Sprint("back to tick ", earliest)
	}
	runs := names.Count(history.RunCount(), "system run")
	used, limit := history.Size()
	return fmt.Sprintf("%s, %s, %s of %s", reach, runs, formatBytes(used), formatBytes(limit))
}

// formatBytes returns a size in binary units, as in "1.5 MiB".
func formatBytes(n int) string {
	size := float64(n)
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size /= 1024
			unit = larger
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + unit
}
