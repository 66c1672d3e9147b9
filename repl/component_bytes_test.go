package repl_test

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestComponentBytes(t *testing.T) {
	conn := transcript.Open(t, world.New(), repl.Options{})
	defer conn.Close()
	// The texts take 30 MB, which is more than the listing measures.
	mustType(t, conn, `define note: string; define spot { x: float, y: float }; spawn 3000 spot note(repeat("x", 10000))`)

	const stringHeader = 16
	for _, test := range []struct {
		background bool
		note, spot any
	}{
		{false, int64(3000 * (stringHeader + 10000)), int64(3000 * 16)},
		{true, nil, int64(3000 * 16)}, // The inspector's refresh must not read every text.
	} {
		results, err := conn.Exec(t.Context(), repl.Request{Text: "components", Background: test.background})
		if err != nil {
			t.Fatal(err)
		}
		wantNotes := []repl.Result{repl.Note{Text: "bytes is extrapolated from the first 16 MiB of note"}}
		if test.background {
			wantNotes = nil
		}
		if !slices.Equal(results[1:], wantNotes) {
			t.Errorf("with Background %v, the notes are %v, want %v", test.background, results[1:], wantNotes)
		}
		table := results[0].(repl.Rows)
		last := len(table.Columns) - 1
		note, spot := table.Rows[0][last], table.Rows[1][last]
		if table.Columns[last] != "bytes" || note != test.note || spot != test.spot {
			t.Errorf("with Background %v, got %v, want %v and %v bytes", test.background, table, test.note, test.spot)
		}
	}
}

func TestComponentBytesOfEachType(t *testing.T) {
	for _, test := range []struct {
		definition, component string
		want                  int64
	}{
		{"c", "c", 0},
		{"c { hp: int }", "c", 8},
		{"c { name: string }", `c{name: "happy"}`, 21},
		{"c { target: entity? }", "c", 16},
		{"c: enum(red, blue)", "c", 16},
		{"c { a: int8, b: int16, c: int32, d: float32 }", "c", 11},
		{
			`c { b: bool, i: int, f: float, s: string, e: entity, k: enum(a, "b c"), l: [int], m: map(float), n: { x: int = 3 }, o: int?, j: any }`,
			"c", 314,
		},
	} {
		t.Run(test.definition, func(t *testing.T) {
			conn := transcript.Open(t, world.New(), repl.Options{})
			defer conn.Close()
			mustType(t, conn, "define "+test.definition+"; spawn "+test.component)
			results, err := conn.Exec(t.Context(), repl.Request{Text: "components"})
			if err != nil {
				t.Fatal(err)
			}
			row := results[0].(repl.Rows).Rows[0]
			if got := row[len(row)-1]; got != test.want {
				t.Errorf("got %v bytes, want %d", got, test.want)
			}
		})
	}
}
