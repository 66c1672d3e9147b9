package remote

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

func TestFeedReplaysAcrossARewind(t *testing.T) {
	w := world.New()
	srv := serve(t, w)
	conn := dial(t, repl.Options{})
	exec(t, conn, "define n: int; spawn 3 n; system grow { set n += randInt(1, 9); spawn n }")
	var start bytes.Buffer
	f, err := Follow(t.Context(), "game", &start)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	results := exec(t, conn, "tick 5; rewind 3; despawn @1; tick; save")
	if err := srv.Close(); err != nil {
		t.Fatal(err)
	}

	replica := world.New()
	if err := save.Load(replica, &start); err != nil {
		t.Fatal(err)
	}
	for {
		event, err := f.Next(t.Context())
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatalf("the feed ended with %v", err)
		}
		if err := feed.Replay(replica, event); err != nil {
			t.Fatal(err)
		}
	}
	var got bytes.Buffer
	if err := save.Write(&got, replica); err != nil {
		t.Fatal(err)
	}
	if want := results[len(results)-1].(repl.Snapshot).World; got.String() != want {
		t.Errorf("the feed gave\n%s\nwant\n%s", &got, want)
	}
}

func TestSlowReaderIsTold(t *testing.T) {
	serve(t, world.New(world.HistoryLimit(0)), Budget(0))
	f, err := Follow(t.Context(), "game", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	exec(t, dial(t, repl.Options{}), `define s: string; spawn s(repeat("x", 500000)); repeat 80 { set @1.s += "y" }`)
	for err == nil {
		_, err = f.Next(t.Context())
	}
	if !errors.Is(err, feed.ErrFellBehind) {
		t.Errorf("got %v", err)
	}
}
