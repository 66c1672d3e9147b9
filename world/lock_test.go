package world_test

import (
	"bytes"
	"io"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func TestASystemMayPauseAndResume(t *testing.T) {
	w, ran := world.New(), ""
	w.AddSystem(world.System{Name: "over", Run: body(func(*world.Tx) { ran += "o"; w.Pause() })})
	w.AddSystem(world.System{Name: "menu", Always: true, Run: body(func(*world.Tx) {
		ran += "m"
		if len(ran) == 4 {
			w.Resume()
		}
	})})
	for range 4 {
		if err := w.Tick(time.Second); err != nil {
			t.Fatal(err)
		}
		if w.Paused() == (len(ran) == 4) {
			t.Errorf("after %s, paused is %v", ran, w.Paused())
		}
	}
	if ran != "ommmom" {
		t.Errorf("ran %s", ran)
	}
}

func TestLockingFromInsideFails(t *testing.T) {
	for name, nested := range map[string]func(*world.World) error{
		"save":   func(w *world.World) error { return save.Write(io.Discard, w) },
		"update": func(w *world.World) error { return w.Update(func(*world.Tx) error { return nil }) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New()
			w.AddSystem(world.System{Name: "s", Run: func(*world.Tx) error { return nested(w) }})
			if err := w.Tick(time.Second); err == nil || !strings.Contains(err.Error(), "cannot call what locks its world") {
				t.Errorf("got %v", err)
			}
		})
	}
}

// viewer is a writer that needs the world's lock.
type viewer struct{ w *world.World }

func (v viewer) Write(p []byte) (int, error) {
	return len(p), v.w.View(func(*world.Tx) error { return nil })
}

func TestAWriterThatLocksTheWorldPanicsInsteadOfHanging(t *testing.T) {
	t.Parallel()
	w := world.New()
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "cannot call what locks its world") {
			t.Errorf("got %v", err)
		}
		if err := w.Tick(time.Second); err != nil {
			t.Error(err)
		}
	}()
	_ = save.Write(viewer{w}, w)
}

func TestViewsDrawNewNumbers(t *testing.T) {
	w, seen := world.New(), map[uint64]bool{}
	for range 3 {
		_ = w.View(body(func(tx *world.Tx) { seen[tx.Rand().Uint64()] = true }))
	}
	if len(seen) != 3 {
		t.Errorf("drew %v", seen)
	}
}

func TestAFailingScriptIsLogged(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	w := world.New()
	conn, err := repl.Open(t.Context(), w, repl.Options{})
	if err == nil {
		_, err = conn.Exec(t.Context(), repl.Request{Text: "system bad { print 1 % 0 }"})
	}
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	for range 2 {
		if err := w.Tick(time.Second); err != nil {
			t.Error(err)
		}
	}
	if strings.Count(logged.String(), "system bad") != 1 {
		t.Errorf("logged %q", &logged)
	}
}
