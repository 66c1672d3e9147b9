package repl_test

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestSystemsCountsTheSpawnsOfTheTimeShown(t *testing.T) {
	conn := openOn(t, world.New(), repl.Options{})
	mustType(t, conn, "system leak { spawn }; tick 2; checkpoint early; tick 3; checkpoint late")
	for _, c := range []struct {
		commands string
		want     int64
	}{
		{"systems", 5},
		{"at 1 systems", 1},
		{"rewind to 3; systems", 3},
		{"tick; systems", 4},
		{"restore early; systems", 2},
		{"restore late; systems", 5},
	} {
		results, err := conn.Exec(t.Context(), repl.Request{Text: c.commands})
		if err != nil {
			t.Fatal(err)
		}
		rows := results[len(results)-1].(repl.Rows)
		if got := rows.Rows[0][slices.Index(rows.Columns, "spawned")]; got != c.want {
			t.Errorf("%s: leak has spawned %v, want %d", c.commands, got, c.want)
		}
	}
}
