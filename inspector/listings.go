package inspector

import (
	"context"
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
)

// componentInfo is a row of the "components" listing.
type componentInfo struct {
	name     string
	entities int
	// native is true if the game or its file supplied the type, and not a define command.
	native bool
}

// systemState is the state of a system, as the "systems" listing spells it.
type systemState string

const (
	systemOn        systemState = message.SystemOn
	systemOff       systemState = message.SystemOff
	systemFailed    systemState = message.SystemFailed
	systemNotLoaded systemState = message.SystemNotLoaded
)

// systemInfo is a row of the "systems" listing.
type systemInfo struct {
	name     string
	state    systemState
	schedule string // such as "every tick"
	always   bool   // the system also runs while the world is paused
	next     bool   // the system is the next to run
	reads    string // component names, separated by spaces
	writes   string

	timed   bool // the system has run, so the fields below are set
	meanMS  float64
	worstMS float64

	recorded bool // its last run was fully recorded, so touched is set
	touched  int  // the entities that it touched in its last run
}

// watchInfo is a row of the "watches" listing.
type watchInfo struct {
	number     int64
	expression string
	value      any
	samples    []any // recent values, oldest first
}

// breakpointInfo is a row of the "breaks" listing.
type breakpointInfo struct {
	number    int64
	condition string // the text that follows "break"
	hits      int
}

func listComponents(ctx context.Context, conn repl.Conn) ([]componentInfo, error) {
	return readListing(ctx, conn, "components", link.Window{}, decodeComponent)
}

func decodeComponent(row listingRow) componentInfo {
	return componentInfo{
		name:     as[string](row(message.ComponentsColumnName)),
		entities: int(as[int64](row(message.ComponentsColumnEntities))),
		native:   row(message.ComponentsColumnFrom) != message.FromDefine,
	}
}

func listSystems(ctx context.Context, conn repl.Conn) ([]systemInfo, error) {
	return readListing(ctx, conn, "systems", link.Window{}, decodeSystem)
}

func decodeSystem(row listingRow) systemInfo {
	joinNames := func(list any) string { return strings.Trim(fmt.Sprint(as[[]any](list)), "[]") }
	schedule := as[string](row(message.SystemsColumnRuns))
	mean, timed := number(row(message.SystemsColumnMeanMS))
	worst, _ := number(row(message.SystemsColumnWorstMS))
	touched, recorded := number(row(message.SystemsColumnTouched))
	return systemInfo{
		name:     as[string](row(message.SystemsColumnName)),
		state:    systemState(as[string](row(message.SystemsColumnState))),
		schedule: schedule,
		always:   strings.Contains(schedule, message.RunsAlways),
		next:     as[bool](row(message.SystemsColumnNext)),
		reads:    joinNames(row(message.SystemsColumnReads)),
		writes:   joinNames(row(message.SystemsColumnWrites)),
		timed:    timed,
		meanMS:   mean,
		worstMS:  worst,
		recorded: recorded,
		touched:  int(touched),
	}
}

// listWatches returns the watches, each with at most maxSamples samples.
func listWatches(ctx context.Context, conn repl.Conn, maxSamples int) ([]watchInfo, error) {
	return readListing(ctx, conn, "watches", link.Window{Rows: maxSamples}, decodeWatch)
}

func decodeWatch(row listingRow) watchInfo {
	return watchInfo{
		number:     as[int64](row(message.WatchesColumnNumber)),
		expression: as[string](row(message.WatchesColumnExpression)),
		value:      row(message.WatchesColumnNow),
		samples:    as[[]any](row(message.WatchesColumnRecent)),
	}
}

func listBreakpoints(ctx context.Context, conn repl.Conn) ([]breakpointInfo, error) {
	return readListing(ctx, conn, "breaks", link.Window{}, decodeBreakpoint)
}

func decodeBreakpoint(row listingRow) breakpointInfo {
	return breakpointInfo{
		number:    as[int64](row(message.BreaksColumnNumber)),
		condition: as[string](row(message.BreaksColumnStops)),
		hits:      int(as[int64](row(message.BreaksColumnHits))),
	}
}

// listingRow returns the value in a column of one row, or nil if the listing has no such column.
// Only the decoders in this file use column names, and the panes read the structs that they return.
type listingRow func(column string) any

// readListing runs a listing command, and decodes each row. The game may have been built with
// another version of ecsctl, so columns are matched by name and not by position, and a missing
// column decodes as a zero value.
func readListing[T any](
	ctx context.Context, conn repl.Conn, command string, window link.Window, decode func(listingRow) T,
) ([]T, error) {
	result, err := link.Read[repl.Rows](ctx, conn, window, link.Raw(command))
	if err != nil {
		return nil, err
	}
	decoded := make([]T, len(result.Rows))
	for i, values := range result.Rows {
		row := map[string]any{}
		for column, name := range result.Columns {
			row[name] = values[column]
		}
		decoded[i] = decode(func(column string) any { return row[column] })
	}
	return decoded, nil
}
