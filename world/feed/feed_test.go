package feed_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, w *world.World) string {
	var file bytes.Buffer
	must(t, save.Write(&file, w))
	return file.String()
}

// follow returns a feed of w and a copy of the world that it begins from.
func follow(t *testing.T, w *world.World) (*feed.Feed, *world.World) {
	var start bytes.Buffer
	f, err := feed.Follow(t.Context(), w, &start)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	mirror := world.New()
	must(t, save.Load(mirror, &start))
	return f, mirror
}

func drain(ctx context.Context, f *feed.Feed) (events []string, end error) {
	for {
		event, err := f.Next(ctx)
		if err != nil {
			return events, err
		}
		events = append(events, string(event))
	}
}

func tick(t *testing.T, w *world.World, n int) {
	for range n {
		must(t, w.Tick(time.Second/4))
	}
}

func TestReplayAcrossARewind(t *testing.T) {
	type Trail struct{ Steps []int }
	w := world.New(world.KeepHistory())
	trail := world.Register[Trail](w)
	w.AddSystem(world.System{Name: "grow\u009b", Writes: world.Uses(trail), Run: func(tx *world.Tx) error {
		for e, tr := range trail.EditEach(tx) {
			tr.Steps = append(tr.Steps, tx.Rand().IntN(9))
			if len(tr.Steps) > 3 {
				tx.Despawn(e)
			}
		}
		tx.Despawn(tx.Named("newest"))
		tx.Spawn(trail)
		tx.SetName(tx.Spawn(), "newest")
		return nil
	}})
	tick(t, w, 3)
	f, mirror := follow(t, w)
	var events []string
	ended := make(chan error)
	go func() {
		var err error
		events, err = drain(t.Context(), f)
		ended <- err
	}()

	total := world.RegisterResourceAs[float64](w, "total")
	w.AddSystem(world.System{Name: "sum", Every: time.Second, Writes: world.Uses(total), Run: func(tx *world.Tx) error {
		*total.Edit(tx) += tx.DT()
		return nil
	}})
	tick(t, w, 20)
	c := (*core.World)(w)
	must(t, c.Lock(t.Context()))
	i, err := c.History().IndexOfRun(7)
	must(t, err)
	_, err = c.Revert(t.Context(), i)
	must(t, err)
	c.Unlock()
	tick(t, w, 2)
	must(t, w.SetEnabled("sum", false))
	f.Close()
	if err := <-ended; !errors.Is(err, io.EOF) {
		t.Fatalf("the feed ended with %v", err)
	}

	for _, event := range events {
		must(t, feed.Replay(mirror, []byte(event)))
	}
	if got, want := saved(t, mirror), saved(t, w); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if all := strings.Join(events, "") + strings.ReplaceAll(saved(t, w), "\n", ""); strings.Count(all, `"by":"rewind"`) != 1 || strings.ContainsFunc(all, unicode.IsControl) {
		t.Errorf("want one rewind, and no control character for a terminal to obey:\n%q", all)
	}
}

func TestSlowReaderIsToldAndHoldsNothingUp(t *testing.T) {
	const ticks = 100
	type Heavy struct {
		N       int
		Ballast [1 << 20]byte `ecs:"-"`
	}
	w := world.New()
	heavy := world.RegisterResource[Heavy](w)
	w.AddSystem(world.System{Name: "write", Writes: world.Uses(heavy), Run: func(tx *world.Tx) error {
		heavy.Edit(tx).N++
		return nil
	}})
	f, _ := follow(t, w)
	tick(t, w, ticks) // with nobody reading
	events, end := drain(t.Context(), f)
	if !errors.Is(end, feed.ErrFellBehind) || len(events) < 30 || len(events) > 35 || !strings.HasPrefix(events[0], `{"tick":1,`) {
		t.Errorf("of %d events of 2 MiB, %d came before %v", ticks, len(events), end)
	}
}

func TestIdleTicksComeOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := world.New()
		f, _ := follow(t, w)
		ctx, cancel := context.WithTimeout(t.Context(), 3500*time.Millisecond)
		defer cancel()
		go func() { _ = w.Run(ctx) }()
		events, end := drain(ctx, f)
		if !errors.Is(end, context.DeadlineExceeded) || len(events) != 4 || !strings.Contains(events[3], `"by":"clock"`) {
			t.Errorf("got %q, then %v", events, end)
		}
	})
}

func TestReplayRefusesABadEventWhole(t *testing.T) {
	w := world.New()
	world.RegisterAs[int8](w, "hp")
	before := saved(t, w)
	event := func(change string) string {
		return `{"clock":{"nextId":"@3"},"changes":[{"op":"spawn","entity":"@1"},` + change + `]}`
	}
	for data, want := range map[string]string{
		`{"tick":`: "bad event",
		`{}`:       "bad event: it has no clock",
		event(`{"op":"add","entity":"@1","component":"hp","new":300}`): "change 2 of the event: 300 overflows int8",
		event(`{"op":"add","entity":"@1","component":"mp","new":1}`):   "change 2 of the event: unknown component mp",
		event(`{"op":"add","entity":"@2","component":"hp","new":1}`):   "change 2 of the event: cannot set hp on @2, which is dead",
		event(`{"op":"melt","entity":"@1","component":"hp"}`):          `change 2 of the event: cannot "melt" hp`,
		event(`{"op":"spawn","entity":"@1"}`):                          "change 2 of the event: @1 exists already",
		event(`{"op":"despawn","entity":"@2"}`):                        "change 2 of the event: @2 does not exist",
		event(`{"op":"spawn","entity":"@3"}`):                          "@3 is not below the event's nextId",
	} {
		if err := feed.Replay(w, []byte(data)); err == nil || !strings.Contains(err.Error(), want) || saved(t, w) != before {
			t.Errorf("%s gave error %v, want %s and no change", data, err, want)
		}
	}
}
