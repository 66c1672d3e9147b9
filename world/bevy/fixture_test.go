package bevy_test

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/bevy"
)

var recordings, _ = filepath.Abs("testdata/recorded")

// play serves this test's recording, or the real game if that is available.
func play(t *testing.T, mode string) *bevytest.Tape {
	t.Helper()
	name := strings.ToLower(strings.TrimPrefix(path.Base(t.Name()), "Test"))
	return bevytest.Play(t, filepath.Join(recordings, name+".json.gz"), mode)
}

// client is a user at the prompt of a Bevy game.
type client struct {
	testing.TB
	repl.Conn
	game *bevy.Game
}

func attach(t testing.TB, address string) client {
	t.Helper()
	game, err := bevy.Dial(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	conn := transcript.Open(t, game.World(), repl.Options{})
	t.Cleanup(func() { conn.Close() })
	return client{t, conn, game}
}

// sample runs the sampler in the background until the test ends.
func (c client) sample() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := c.game.World().Run(ctx); err != nil {
			c.Error(err)
		}
	})
	c.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

func (c client) try(text string) (string, error) {
	var out strings.Builder
	results, err := c.Exec(c.Context(), repl.Request{Text: text})
	printer := &render.Printer{Out: &out, Err: &out}
	for _, r := range results {
		printer.Print(r)
	}
	return strings.TrimSpace(out.String()), err
}

// do runs commands, which must succeed and print each of the parts.
func (c client) do(text string, parts ...string) string {
	c.Helper()
	out, err := c.try(text)
	if err != nil {
		c.Fatalf("%s: %v\n%s", text, err, out)
	}
	for _, part := range parts {
		if !strings.Contains(out, part) {
			c.Fatalf("%s: want %q in:\n%s", text, part, out)
		}
	}
	return out
}
