package remote

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// endlessTransaction changes the world, and then runs until it is stopped.
const endlessTransaction = "atomic { spawn; repeat 9999999999999 { let x = i } }"

func TestCancelRollsBack(t *testing.T) {
	w := world.New()
	serve(t, w, Budget(0))
	conn := dial(t, repl.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := conn.Exec(ctx, repl.Request{Text: endlessTransaction}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	transcript.Check(t, conn, "> count\n0\n")
}

func TestBudgetRollsBack(t *testing.T) {
	serve(t, world.New(), Budget(200*time.Millisecond))
	conn := dial(t, repl.Options{})
	_, err := conn.Exec(t.Context(), repl.Request{Text: endlessTransaction})
	wantError(t, err, "longer than the 200ms that the game allows")
	transcript.Check(t, conn, "> count\n0\n")
}

func TestServerReadOnlyBindsEveryClient(t *testing.T) {
	w := world.New()
	serve(t, w, ReadOnly())
	conn := dial(t, repl.Options{})
	for _, text := range []string{"spawn", "pause", "tick", "define a", "break when tick > 1"} {
		_, err := conn.Exec(t.Context(), repl.Request{Text: text})
		wantError(t, err, "read-only")
	}
	if status, err := conn.Status(t.Context()); err != nil || !status.ReadOnly || status.Entities != 0 || status.Paused {
		t.Errorf("status is %+v, %v", status, err)
	}
}

func TestRowsPerReplyAreBounded(t *testing.T) {
	serve(t, world.New(), Budget(time.Minute))
	rows := exec(t, dial(t, repl.Options{}), "spawn 100001; select 1")[1].(repl.Rows)
	if len(rows.Rows) != 100_000 || rows.Total != 100_001 {
		t.Errorf("got %d of %d rows", len(rows.Rows), rows.Total)
	}
}

func TestClientsAreBounded(t *testing.T) {
	serve(t, world.New())
	var last repl.Conn
	for range maxClients {
		last = dial(t, repl.Options{})
	}
	_, err := Dial(t.Context(), "game", repl.Options{})
	wantError(t, err, "already has 32 clients")
	if err := last.Close(); err != nil {
		t.Fatal(err)
	}
	dial(t, repl.Options{})
}
