package interp

import (
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// listing returns the parse function of a command that takes no arguments, and emits the table that
// list builds.
func listing(list func(r *runner) message.Rows) func(*parser) checker {
	return withoutArguments(func(r *runner) error { return r.emitListing(list(r)) })
}

// emitListing emits a complete list of rows, within the client's budget.
func (r *runner) emitListing(rows message.Rows) error {
	rows.Total = len(rows.Rows)
	for _, row := range rows.Rows {
		if err := r.charge(row); err != nil {
			return err
		}
	}
	r.emit(rows)
	return nil
}

// withoutArguments returns the parse function of a command that reads no more text, and has nothing
// to compile.
func withoutArguments(run executor) func(*parser) checker {
	return func(*parser) checker {
		return func(*compiler) (executor, error) { return run, nil }
	}
}

func listComponents(r *runner) error {
	rows := message.Rows{Columns: []string{
		message.ComponentsColumnName,
		message.ComponentsColumnEntities,
		message.ComponentsColumnFrom,
		message.ComponentsColumnType,
		message.ComponentsColumnBytes,
	}}
	var extrapolated []string
	for _, t := range r.tx().Tables() {
		if t.Resource {
			continue
		}
		bytes, isExtrapolated := r.componentBytes(t)
		rows.Rows = append(rows.Rows, []any{t.Name, int64(r.tx().Len(t)), tableOrigin(t), r.typeText(t), bytes})
		if isExtrapolated {
			extrapolated = append(extrapolated, names.Quote(t.Name))
		}
	}
	if err := r.emitListing(rows); err != nil {
		return err
	}
	if len(extrapolated) > 0 {
		r.note("bytes is extrapolated from the first %s of %s", budget.FormatBytes(maxMeasuredBytes), strings.Join(extrapolated, ", "))
	}
	return nil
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
