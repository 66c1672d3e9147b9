package inspector

import (
	"context"
	"fmt"
	"strings"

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
	systemOn        systemState = "on"
	systemOff       systemState = "off"
	systemFailed    systemState = "failed"
	systemNotLoaded systemState = "not loaded"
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
	touched int // the entities that it touched in its last run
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
	return readListing(ctx, conn, "components", link.Window{}, func(row listingRow) componentInfo {
		return componentInfo{
			name:     as[string](row["component"]),
			entities: int(as[int64](row["entities"])),
			native:   row["from"] != "define",
		}
	})
}

func listSystems(ctx context.Context, conn repl.Conn) ([]systemInfo, error) {
	joinNames := func(list any) string { return strings.Trim(fmt.Sprint(as[[]any](list)), "[]") }
	return readListing(ctx, conn, "systems", link.Window{}, func(row listingRow) systemInfo {
		schedule := as[string](row["runs"])
		mean, timed := number(row["mean_ms"])
		worst, _ := number(row["worst_ms"])
		return systemInfo{
			name:     as[string](row["system"]),
			state:    systemState(as[string](row["state"])),
			schedule: schedule,
			always:   strings.Contains(schedule, "always"),
			next:     as[bool](row["next"]),
			reads:    joinNames(row["reads"]),
			writes:   joinNames(row["writes"]),
			timed:    timed,
			meanMS:   mean,
			worstMS:  worst,
			touched:  int(as[int64](row["touched"])),
		}
	})
}

// listWatches returns the watches, each with at most maxSamples samples.
func listWatches(ctx context.Context, conn repl.Conn, maxSamples int) ([]watchInfo, error) {
	return readListing(ctx, conn, "watches", link.Window{Rows: maxSamples}, func(row listingRow) watchInfo {
		return watchInfo{
			number:     as[int64](row["watch"]),
			expression: as[string](row["expression"]),
			value:      row["now"],
			samples:    as[[]any](row["recent"]),
		}
	})
}

func listBreakpoints(ctx context.Context, conn repl.Conn) ([]breakpointInfo, error) {
	return readListing(ctx, conn, "breaks", link.Window{}, func(row listingRow) breakpointInfo {
		return breakpointInfo{
			number:    as[int64](row["break"]),
			condition: as[string](row["stops"]),
			hits:      int(as[int64](row["hits"])),
		}
	})
}

// listingRow is a row of a listing, by column name. Only the decoders in this file know those
// names, and the panes read the structs that they return.
type listingRow map[string]any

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
		row := listingRow{}
		for column, name := range result.Columns {
			row[name] = values[column]
		}
		decoded[i] = decode(row)
	}
	return decoded, nil
}
