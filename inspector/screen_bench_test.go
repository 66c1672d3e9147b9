package inspector

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
)

// screenRead is one of the inspector's reads that scan every entity.
type screenRead struct {
	name string
	// run does the read, and fails the test if the read finds nothing.
	run func(testing.TB)
}

// screenReads returns the reads of the entity list and the map, on a benchmark world of the given
// size. They call the functions that the panes call, so they send the same queries. The first read
// is the baseline that the others are compared with.
func screenReads(tb testing.TB, entities int) []screenRead {
	tb.Helper()
	conn := connect(tb, benchworld.World(entities, 0), repl.Options{})
	known, err := readCatalog(tb.Context(), conn)
	if err != nil {
		tb.Fatal(err)
	}
	fieldAt := func(path string) field {
		return known.fields[slices.IndexFunc(known.fields, func(f field) bool { return f.String() == path })]
	}
	known.glyph = fieldAt("ai.kind") // the world has no glyphs, so its enum stands in for them

	list := func(request pageRequest) func(testing.TB) {
		request.catalog = known
		request.columns = []field{known.x}
		request.count = 50
		return func(tb testing.TB) {
			got, err := request.read(tb.Context(), conn)
			if err != nil || got.filterErr != nil || len(got.rows) == 0 {
				tb.Fatalf("read %d rows; error: %v; filter error: %v", len(got.rows), err, got.filterErr)
			}
		}
	}

	// At this scale, the view covers the whole world.
	g := grid{x: known.x, y: known.y, width: 8, height: 25}
	view := image.Rect(0, 0, 125, 40)
	mapExtent := func(tb testing.TB) {
		got, err := readExtent(tb.Context(), conn, g, known, nil)
		if err != nil || got.right <= got.left {
			tb.Fatalf("the extent is %+v; error: %v", got, err)
		}
	}
	mapCells := func(tb testing.TB) {
		request := chartRequest{grid: g, view: view, glyph: known.glyph, filter: link.Raw(benchworld.Q), expected: int64(entities)}
		got, err := request.read(tb.Context(), conn)
		if err != nil || len(got.cells) == 0 {
			tb.Fatalf("read %d cells; error: %v", len(got.cells), err)
		}
	}

	countQ := func(tb testing.TB) {
		if _, err := conn.Exec(tb.Context(), repl.Request{Text: "count " + benchworld.Q}); err != nil {
			tb.Fatal(err)
		}
	}

	return []screenRead{
		{"CountQ", countQ},
		{"Filter", list(pageRequest{filterText: benchworld.Q, top: entities / 200})},
		{"FilterByText", list(pageRequest{filterText: "hea"})},
		{"FilterByID", list(pageRequest{filterText: "77"})},
		{"SortTop", list(pageRequest{order: ordering{by: fieldAt("health.hp"), descending: true}})},
		{"SortMiddle", list(pageRequest{order: ordering{by: known.x}, top: entities / 2})},
		{"SortNewest", list(pageRequest{order: ordering{descending: true}})},
		{"SortByName", list(pageRequest{order: ordering{byName: true}})},
		{"MapExtent", mapExtent},
		{"Map", mapCells},
	}
}

// BenchmarkScreen measures a filter, a sort and the map on a world of 1,000,000 entities. It runs
// each in turns with the command count Q, and reports the ratio of their medians.
func BenchmarkScreen(b *testing.B) {
	reads := screenReads(b, 1_000_000)
	for _, read := range reads[1:] {
		b.Run(read.name, func(b *testing.B) {
			var samples [2][]float64
			for b.Loop() {
				for i, r := range []screenRead{read, reads[0]} {
					start := time.Now()
					r.run(b)
					samples[i] = append(samples[i], time.Since(start).Seconds()*1000)
				}
			}
			median := func(ms []float64) float64 { return slices.Sorted(slices.Values(ms))[len(ms)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(samples[0]), "ms")
			b.ReportMetric(median(samples[0])/median(samples[1]), "x-count-Q")
		})
	}
}

// TestScreenBenchmarkFindsEntities checks on a small world that BenchmarkScreen measures reads that
// succeed.
func TestScreenBenchmarkFindsEntities(t *testing.T) {
	for _, read := range screenReads(t, 2000) {
		t.Run(read.name, func(t *testing.T) { read.run(t) })
	}
}
