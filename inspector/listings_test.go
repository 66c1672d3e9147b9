package inspector

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
)

func TestDecodersReadOnlyColumnsThatExist(t *testing.T) {
	conn := connect(t, paused(t, dungeon), repl.Options{})
	checkColumns(t, conn, "components", decodeComponent)
	checkColumns(t, conn, "systems", decodeSystem)
	checkColumns(t, conn, "watches", decodeWatch)
	checkColumns(t, conn, "breaks", decodeBreakpoint)
}

// checkColumns checks that the listing of command has every column that decode asks for.
func checkColumns[T any](t *testing.T, conn repl.Conn, command string, decode func(listingRow) T) {
	t.Helper()
	listing, err := link.Read[repl.Rows](t.Context(), conn, link.Window{}, link.Raw(command))
	if err != nil {
		t.Fatal(err)
	}
	decode(func(column string) any {
		if !slices.Contains(listing.Columns, column) {
			t.Errorf("%s has no column %q, only %q", command, column, listing.Columns)
		}
		return nil
	})
}
