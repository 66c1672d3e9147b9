package host_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestActionsRunTheGamesOwnCode(t *testing.T) {
	inBothModes(t, nil, func(t *testing.T, r *fixture) {
		r.Action("summon", func(name string, at position) *actor {
			a := r.spawn()
			a.Name = name
			a.Position = &at
			return a
		})
		r.Action("hurt", func(a *actor, hits ...uint8) error {
			if a.Health == nil {
				return errors.New("it has no health")
			}
			for _, hit := range hits {
				a.Health.HP -= int(hit)
			}
			return nil
		})
		if got := r.do(`call summon("imp", {x: 4}); assert @imp.position.x == 4`); !strings.Contains(got, "@imp") {
			t.Errorf("the result was %s", got)
		}
		if got := r.do("call hurt(@orc, 1, 2); why @orc.health.hp"); !strings.Contains(got, "call hurt(@orc, 1, 2)  health.hp    8    5") {
			t.Error(got)
		}
		if got := r.do("actions"); !strings.Contains(got, "hurt(entity, uint8…)") {
			t.Error(got)
		}
		for command, reason := range map[string]string{
			"call hurt(@imp)":            "action hurt: it has no health",
			"call hurt(nil)":             "action hurt: panic:",
			"call hurt(@orc, 300)":       "300",
			"call summon(1)":             "got 1 argument",
			"call sumon()":               "did you mean summon?",
			"atomic { call hurt(@orc) }": "cannot be rolled back",
		} {
			r.refused(t.Context(), command, reason)
		}

		r.conn = transcript.Open(t, r.World(), repl.Options{ReadOnly: true})
		defer r.conn.Close()
		r.refused(t.Context(), "call hurt(@orc, 1)", "read-only")
	})
}

func TestAnActionOfAWorldIsOneTransaction(t *testing.T) {
	w := world.New()
	w.Action("crowd", func(tx *world.Tx, n int) error {
		for range n {
			tx.Spawn()
		}
		if n > 2 {
			return errors.New("too many")
		}
		return nil
	})
	p := &client{t: t, conn: transcript.Open(t, w, repl.Options{})}
	p.refuses("call crowd(3)", "too many")
	p.exec("call crowd(2); assert count(true) == 2; undo; assert count(true) == 0")
}
