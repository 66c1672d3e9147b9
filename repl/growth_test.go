package repl_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

func TestLimitsOnFieldsAndSystems(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	mustType(t, conn, "define wide { "+numbered(4096, "f%d: int", ", ")+" }")
	_, err := conn.Exec(t.Context(), repl.Request{Text: "define wider { " + numbered(4097, "f%d: int", ", ") + " }"})
	wantFailure(t, err, "at most 4096 fields")
	_, err = conn.Exec(t.Context(), repl.Request{Text: numbered(4097, "system s%d { }", "\n")})
	wantFailure(t, err, "at most 4096 systems")
}
