package remote

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

type (
	streamPosition struct{ X, Y float64 }
	streamLabel    struct {
		Text  string
		Items []int
		Since time.Time
	}
)

// labelledWorld returns a paused world whose entities all share one label.
func labelledWorld(tb testing.TB, entities int, text string) *world.World {
	w := world.New()
	w.Pause()
	position := world.Register[streamPosition](w)
	label := world.Register[streamLabel](w)
	err := w.Update(func(tx *world.Tx) error {
		for i := range entities {
			tx.Spawn(position.Of(streamPosition{X: float64(i)}), label.Of(streamLabel{Text: text, Items: []int{i}}))
		}
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return w
}

func savedText(t *testing.T, w *world.World) string {
	var text strings.Builder
	if err := save.Write(&text, w); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestStreamedWorldsAreWhole(t *testing.T) {
	w := labelledWorld(t, 3000, "a \"quoted\" \\ \x01 é\n")
	server := serve(t, w)
	conn := dial(t, repl.Options{})
	exec(t, conn, "name @1 hero; name @2 gone; despawn @2; define link { to: entity }; add link{to: @1} to @3")
	before := savedText(t, w)

	// The results before an error are streamed too, and a user's own "world" is not filled in.
	results, err := conn.Exec(t.Context(), repl.Request{Text: `print {world: ""}; save; despawn @5; save; assert false`})
	wantError(t, err, "assert")
	var worlds []string
	for _, result := range results {
		if snapshot, ok := result.(repl.Snapshot); ok {
			worlds = append(worlds, snapshot.World)
		}
	}
	after := savedText(t, w)
	if len(worlds) != 2 || worlds[0] != before || worlds[1] != after {
		t.Errorf("got %d worlds, which differ from those that the game saves itself", len(worlds))
	}

	var start strings.Builder
	changes, err := Follow(t.Context(), server.name, &start)
	if err != nil {
		t.Fatal(err)
	}
	defer changes.Close()
	if start.String() != after {
		t.Error("the feed starts from another world")
	}
}

// pieceWriter calls onWrite for each piece that is written, and keeps none.
type pieceWriter struct{ onWrite func(piece []byte) }

func (w pieceWriter) Write(piece []byte) (int, error) {
	w.onWrite(piece)
	return len(piece), nil
}

func liveBytes() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAFeedHoldsNeitherTheWorldNorItsText(t *testing.T) {
	const (
		entities   = 1000
		textLength = 20_000
	)
	w := world.New()
	conn, err := repl.Open(t.Context(), w, repl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	relabel := func(letter string) { exec(t, conn, fmt.Sprintf("set label.text = repeat(%q, %d)", letter, textLength)) }
	exec(t, conn, fmt.Sprintf("define label { text: string }; spawn %d label", entities))
	relabel("X")

	baseline := liveBytes()
	var pieces, capitalXs, peak int
	out := pieceWriter{func(piece []byte) {
		if pieces == 0 {
			relabel("Y") // This would deadlock if the world were still locked.
		}
		if pieces%200 == 0 {
			peak = max(peak, liveBytes()-baseline)
		}
		pieces++
		capitalXs += bytes.Count(piece, []byte("X"))
	}}
	changes, err := feed.Follow(t.Context(), w, out)
	if err != nil {
		t.Fatal(err)
	}
	defer changes.Close()
	if err := changes.WriteNext(t.Context(), out); err != nil {
		t.Fatal(err)
	}

	// The old text is in the starting world, and again as the old values of the event.
	if want := 2 * entities * textLength; capitalXs != want {
		t.Errorf("the old text came to %d bytes, want %d", capitalXs, want)
	}
	if peak > entities*textLength/10 {
		t.Errorf("the feed held %d bytes", peak)
	}
}
