package repl_test

import (
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// BenchmarkUndoAgainstEdit reports the time of undo and of redo as multiples of the edit's.
func BenchmarkUndoAgainstEdit(b *testing.B) {
	type position struct{ X, Y float64 }
	type health struct{ HP, Max int }
	w := world.New()
	positions := world.Register[position](w)
	healths := world.Register[health](w)
	err := w.Update(func(tx *world.Tx) error {
		for range 1_000_000 {
			tx.Spawn(positions.Of(position{}), healths.Of(health{}))
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	conn, err := repl.Open(b.Context(), w, repl.Options{Budget: hang})
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close()

	commands := []string{"set position.x += 1.0, position.y += 1.0, health.hp += 1, health.max += 1", "undo", "redo"}
	took := make([]time.Duration, len(commands))
	for b.Loop() {
		for i, text := range commands {
			start := time.Now()
			if _, err := conn.Exec(b.Context(), repl.Request{Text: text}); err != nil {
				b.Fatal(err)
			}
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[1])/float64(took[0]), "undo/edit")
	b.ReportMetric(float64(took[2])/float64(took[0]), "redo/edit")
}
