package remote

import (
	"context"
	"math"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

func TestTranscriptsOverTheWire(t *testing.T) {
	transcript.Files(t, "../testdata/*.txt", func(t *testing.T) repl.Conn {
		w := world.New(world.KeepHistory())
		w.Pause()
		serve(t, w, Budget(0))
		ctx, cancel := context.WithCancel(context.Background())
		var driving sync.WaitGroup
		driving.Go(func() { (*core.World)(w).Drive(ctx, false, func(error) {}) })
		t.Cleanup(func() {
			cancel()
			driving.Wait()
		})
		return dial(t, repl.Options{})
	})
}

func TestValuesCrossUnchanged(t *testing.T) {
	serve(t, world.New())
	conn := dial(t, repl.Options{})
	exec(t, conn, "spawn @hero")
	for _, v := range []any{
		nil, true, int64(math.MinInt64), uint64(math.MaxUint64), 2.0, math.NaN(), math.Inf(-1), math.Copysign(0, -1),
		"a\xff\x1b", `"; despawn @hero; "`, schema.Ref{ID: "@1", Name: "hero"}, []any{int64(1), []any{}},
		&schema.Object{Keys: []any{"$int", "b"}, Values: []any{"7", nil}},
	} {
		results, err := conn.Exec(t.Context(), repl.Request{Text: "print v", Args: map[string]any{"v": v}})
		if err != nil || !schema.Equal(results[0].(repl.Value).Value, v) {
			t.Errorf("%#v came back as %#v, %v", v, results, err)
		}
	}
	_, err := conn.Exec(t.Context(), repl.Request{Text: "print v", Args: map[string]any{"v": time.Second}})
	wantError(t, err, "argument v: a time.Duration is not a value")
}

// dump encodes every field of the results as plain JSON, without wireOptions. A nil slice comes out
// the same as an empty one.
func dump(t *testing.T, results []repl.Result) string {
	t.Helper()
	text, err := json.Marshal(results)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAURLIsNotSentForCompletion(t *testing.T) {
	const text = `print "postgres://u:sekret`
	got, err := (&client{}).Complete(t.Context(), text) // This client has no game that it could ask.
	if err != nil || got.Start != len(text) || got.Candidates != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRemoteAnswersAsLocalDoes(t *testing.T) {
	w := world.New()
	serve(t, w)
	local := transcript.Open(t, w, repl.Options{})
	remote := dial(t, repl.Options{})
	defer local.Close()
	exec(t, local, `define tag; spawn @a tag`)
	exec(t, local, `define c { n: uint8(1..9) = 2, e: enum(x, y), to: entity? = @a, l: [map(float32)] }; spawn @b c`)
	for _, text := range []string{"show @b", "show @a", "find c", "help set", "count; print nope", "save x.json force"} {
		want, wantErr := local.Exec(t.Context(), repl.Request{Text: text})
		got, gotErr := remote.Exec(t.Context(), repl.Request{Text: text})
		if dump(t, got) != dump(t, want) || !reflect.DeepEqual(gotErr, wantErr) {
			t.Errorf("%s:\n got %s, %v\nwant %s, %v", text, dump(t, got), gotErr, dump(t, want), wantErr)
		}
	}
	wantStatus, _ := local.Status(t.Context())
	wantStatus.Edits = 0 // Each client counts its own edits.
	if got, err := remote.Status(t.Context()); err != nil || got != wantStatus {
		t.Errorf("status is %+v, %v; want %+v", got, err, wantStatus)
	}
	wantWords, _ := local.Complete(t.Context(), "show @")
	if got, err := remote.Complete(t.Context(), "show @"); err != nil || !reflect.DeepEqual(got, wantWords) || len(got.Candidates) != 2 {
		t.Errorf("completion is %+v, %v; want %+v", got, err, wantWords)
	}
}
