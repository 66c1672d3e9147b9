package interp

import (
	"fmt"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// listing is a command with no arguments that gives a table.
func listing(list func(r *runner) protocol.Rows) func(*parser) planner {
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

// withoutArguments is a command with no arguments.
func withoutArguments(run plan) func(*parser) planner {
	return func(*parser) planner {
		return func(*compiler) (plan, error) { return run, nil }
	}
}

func listComponents(r *runner) protocol.Rows {
	rows := protocol.Rows{Columns: []string{"component", "entities", "from", "type"}}
	for _, t := range r.tx().Tables() {
		if !t.Resource {
			rows.Rows = append(rows.Rows, []any{t.Name, int64(r.tx().Len(t)), origin(t), r.typeText(t)})
		}
	}
	return rows
}

func listResources(r *runner) protocol.Rows {
	rows := protocol.Rows{Columns: []string{"resource", "from", "type", "value"}}
	for _, t := range r.tx().Tables() {
		if t.Resource {
			rows.Rows = append(rows.Rows, []any{t.Name, origin(t), r.typeText(t), r.env.Export(r.tx().Get(t, 0, column.Whole))})
		}
	}
	return rows
}

func origin(t *journal.Table) string {
	if t.Go != nil {
		return "Go"
	} else if t.External {
		return "game"
	}
	if t.Inferred {
		return "inferred"
	}
	return "define"
}

func (r *runner) typeText(t *journal.Table) string {
	switch {
	case t.IsTag():
		return "tag"
	case t.Default != nil:
		return r.exportType(t.Type).String() + " = " + schema.Format(r.env.Export(t.Default))
	}
	return r.exportType(t.Type).String()
}

func listSystems(r *runner) protocol.Rows {
	rows := protocol.Rows{Columns: []string{"system", "next", "state", "runs", "reads", "writes", "touched", "mean_ms", "worst_ms"}}
	m, next := &r.tx().Meta, r.world.State().Next
	for _, sys := range m.Systems {
		stats := r.world.Stats(sys.Name)
		row := []any{sys.Name, sys.Name == next, systemState(m, sys, stats.Failure), cadence(sys), nameList(sys.Reads), nameList(sys.Writes), nil, nil, nil}
		if sys.External {
			row[4], row[5] = nil, nil // it declares nothing
		}
		if stats.Runs > 0 {
			row[6], row[7], row[8] = int64(stats.Touched), milliseconds(stats.Mean), milliseconds(stats.Worst)
		}
		rows.Rows = append(rows.Rows, row)
		if stats.Failure != nil {
			r.warn("%v", stats.Failure)
		}
	}
	return rows
}

func systemState(m *journal.Meta, sys *journal.System, failure error) string {
	switch {
	case m.Disabled[sys.Name]:
		return "off"
	case !sys.Native() && sys.Script == nil:
		return "not loaded"
	case failure != nil:
		return "failed"
	}
	return "on"
}

func cadence(sys *journal.System) string {
	parts := []string{"every tick"}
	if sys.Every != (journal.Interval{}) {
		parts[0] = "every " + sys.Every.String()
	}
	if sys.Always {
		parts = append(parts, "always")
	}
	if sys.Parallel {
		parts = append(parts, "parallel")
	}
	return strings.Join(parts, ", ")
}

func nameList(all []string) []any {
	list := make([]any, len(all))
	for i, name := range all {
		list[i] = name
	}
	return list
}

func milliseconds(d time.Duration) float64 {
	return float64(d.Round(time.Microsecond).Microseconds()) / 1000
}

func listInfo(r *runner) protocol.Rows {
	tx, state, history := r.tx(), r.world.State(), r.world.History()
	resources := 0
	for _, t := range tx.Tables() {
		if t.Resource {
			resources++
		}
	}
	var next, rate any
	if state.Next != "" {
		next = state.Next
	}
	if !state.Paced {
		rate = tx.Meta.Rate
	}
	used, limit := history.Size()
	rows := protocol.Rows{Record: true, Rows: [][]any{nil}}
	add := func(name string, v any) {
		rows.Columns, rows.Rows[0] = append(rows.Columns, name), append(rows.Rows[0], v)
	}
	add("backend", state.Backend)
	if o := r.world.Origin(); o != nil {
		for _, fact := range o.Facts() {
			add(fact.Name, fact.Text)
		}
	}
	add("read-only", r.session.options.ReadOnly)
	add("entities", int64(tx.Len(tx.Entities())))
	add("components", int64(len(tx.Tables())-resources))
	add("resources", int64(resources))
	add("systems", int64(len(tx.Meta.Systems)))
	if fields := indexList(tx); fields != nil {
		add("indexes", fields)
	}
	add("tick", tx.Meta.Tick)
	add("next system", next)
	add("paused", state.Paused)
	if state.Stop != nil {
		add("stopped", state.Stop.Message)
	}
	add("rate", rate)
	add("seed", tx.Meta.Seed)
	if r.interp.external {
		add("recorded", r.recorded())
	}
	reach := fmt.Sprint("back to tick ", history.EarliestTick(tx.Meta.Clock))
	if history.EarliestTick(tx.Meta.Clock) > tx.Meta.Tick {
		reach = "only part of this tick"
	}
	add("history", fmt.Sprintf("%s, %s, %s of %s", reach, names.Count(history.RunCount(), "system run"), formatBytes(used), formatBytes(limit)))
	for _, t := range tx.Tables() {
		if t.Inferred {
			add("inferred "+t.Name, r.typeText(t))
		}
	}
	return rows
}

func formatBytes(n int) string {
	size, unit := float64(n), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + unit
}
