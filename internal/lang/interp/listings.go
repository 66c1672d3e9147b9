package interp

import (
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// listing returns the parse function of a command that takes no arguments, and emits the table that
// list builds.
func listing(list func(r *runner) message.Rows) func(*parser) checker {
	return withoutArguments(func(r *runner) error {
		rows := list(r)
		rows.Total = len(rows.Rows)
		for _, row := range rows.Rows {
			if err := r.charge(row); err != nil {
				return err
			}
		}
		r.emit(rows)
		return nil
	})
}

// withoutArguments returns the parse function of a command that reads no more text, and has nothing
// to compile.
func withoutArguments(run executor) func(*parser) checker {
	return func(*parser) checker {
		return func(*compiler) (executor, error) { return run, nil }
	}
}

func listComponents(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{
		message.ComponentsColumnName,
		message.ComponentsColumnEntities,
		message.ComponentsColumnFrom,
		message.ComponentsColumnType,
		message.ComponentsColumnBytes,
	}}
	for _, t := range r.tx().Tables() {
		if !t.Resource {
			rows.Rows = append(rows.Rows, []any{t.Name, int64(r.tx().Len(t)), tableOrigin(t), r.typeText(t), r.componentBytes(t)})
		}
	}
	return rows
}

func listResources(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{"resource", "from", "type", "value"}}
	for _, t := range r.tx().Tables() {
		if t.Resource {
			current := r.env.Export(r.tx().Get(t, 0, column.Whole))
			rows.Rows = append(rows.Rows, []any{t.Name, tableOrigin(t), r.typeText(t), current})
		}
	}
	return rows
}

// tableOrigin says where the definition of t comes from.
func tableOrigin(t *journal.Table) string {
	switch {
	case t.Go != nil:
		return message.FromGo
	case t.External:
		return message.FromGame
	case t.Inferred:
		return message.FromInferred
	}
	return message.FromDefine
}

func listSystems(r *runner) message.Rows {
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
	for _, sys := range meta.Systems {
		var reads, writes any // an external system declares no access, so these stay nil
		if !sys.External {
			reads = stringValues(sys.Reads)
			writes = stringValues(sys.Writes)
		}

		stats := r.world.Stats(sys.Name)
		var touched, mean, worst, spawned, despawned any
		if stats.Runs > 0 {
			touched = int64(stats.Touched)
			mean = milliseconds(stats.Mean)
			worst = milliseconds(stats.Worst)
			spawned = stats.Spawned
			despawned = stats.Despawned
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

// stringValues returns strings as a list value of the language. The list is never nil.
func stringValues(all []string) []any {
	list := make([]any, len(all))
	for i, s := range all {
		list[i] = s
	}
	return list
}

// milliseconds returns d in milliseconds, rounded to three decimal places.
func milliseconds(d time.Duration) float64 {
	return float64(d.Round(time.Microsecond).Microseconds()) / 1000
}
