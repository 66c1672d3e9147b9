package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// parseSystems reads "systems [all]".
func parseSystems(p *parser) checker {
	withBuiltin := p.Accept("all")
	return fixedChecker(func(r *runner) error {
		// A disabled system is always listed, so that it is not forgotten.
		meta := &r.tx().Meta
		isFolded := func(sys *journal.System) bool { return sys.Builtin && !withBuiltin && !meta.Disabled[sys.Name] }
		listed := slices.DeleteFunc(slices.Clone(meta.Systems), isFolded)
		if err := r.emitListing(listSystems(r, listed)); err != nil {
			return err
		}
		if folded := len(meta.Systems) - len(listed); folded > 0 {
			r.note("the engine has %s of its own; systems all lists them", names.Count(folded, "system"))
		}
		return nil
	})
}

func listSystems(r *runner, systems []*journal.System) message.Rows {
	rows := message.Rows{Columns: []string{
		message.SystemsColumnName,
		message.SystemsColumnNext,
		message.SystemsColumnState,
		message.SystemsColumnRuns,
		message.SystemsColumnReads,
		message.SystemsColumnWrites,
		message.SystemsColumnTouched,
		message.SystemsColumnMeanMS,
		message.SystemsColumnWorstMS,
		message.SystemsColumnSpawned,
		message.SystemsColumnDespawned,
	}}
	meta := &r.tx().Meta
	hasSources := slices.ContainsFunc(meta.Systems, func(sys *journal.System) bool { return sys.Source != "" })
	if hasSources {
		rows.Columns = append(rows.Columns, message.SystemsColumnSource)
	}
	next := r.world.State().Next
	if !r.can(capability.StopSystems) {
		next = "" // A sampled game is never seen between two systems.
	}
	if r.past != nil {
		next = "" // Only the present knows what is due.
	}
	turnovers := r.turnovers()
	for _, sys := range systems {
		var reads, writes any // These stay nil for an external system whose access is unknown.
		if !sys.External || sys.Declared {
			reads = stringValues(sys.Reads)
			writes = stringValues(sys.Writes)
		}

		stats := r.world.Stats(sys.Name)
		var touched, mean, worst, spawned, despawned any
		if stats.Runs > 0 {
			mean = milliseconds(stats.Mean)
			worst = milliseconds(stats.Worst)
			spawned = turnovers[sys.Name].Spawned
			despawned = turnovers[sys.Name].Despawned
		}
		if stats.WasRecorded && r.past == nil { // The count is kept only for the latest run.
			touched = int64(stats.Touched)
		}
		if stats.Failure != nil {
			r.warn("%v", stats.Failure)
		}

		state := systemState(meta, sys, stats.Failure)
		row := []any{sys.Name, sys.Name == next, state, scheduleText(sys), reads, writes, touched, mean, worst, spawned, despawned}
		if hasSources {
			row = append(row, sys.Source)
		}
		rows.Rows = append(rows.Rows, row)
	}
	return rows
}

func systemState(meta *journal.Meta, sys *journal.System, failure error) string {
	switch {
	case meta.Disabled[sys.Name]:
		return message.SystemOff
	case !sys.Native() && sys.Script == nil:
		return message.SystemNotLoaded
	case failure != nil:
		return message.SystemFailed
	}
	return message.SystemOn
}

// scheduleText says when a system runs, as in "every tick, parallel".
func scheduleText(sys *journal.System) string {
	text := "every tick"
	if sys.Schedule != "" {
		text = "in " + sys.Schedule
	}
	if sys.Every != (journal.Interval{}) {
		text = "every " + sys.Every.String()
	}
	if sys.Always {
		text += ", " + message.RunsAlways
	}
	if sys.Parallel {
		text += ", parallel"
	}
	return text
}
