package host_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
	"github.com/ecsctl/ecsctl/world/save"
)

// client is a client of a game that is waiting for input.
type client struct {
	*host.Host
	t    *testing.T
	conn repl.Conn
}

// attachTo hosts w with a lock, so that it needs no loop, and connects a client.
func attachTo(t *testing.T, w host.World, options ...host.Option) *client {
	h := host.New(w, append([]host.Option{host.Lock(new(sync.Mutex))}, options...)...)
	return &client{h, t, transcript.Open(t, h.World(), repl.Options{})}
}

// replay checks a transcript in testdata/data.
func (p *client) replay(name string) {
	p.t.Helper()
	path := filepath.Join("testdata", "data", name+".txt")
	text, err := os.ReadFile(path)
	if err != nil {
		p.t.Fatal(err)
	}
	transcript.Golden(p.t, path, transcript.Replay(p.t, &repl.Shell{Conn: p.conn}, string(text)))
}

// exec runs commands that must succeed.
func (p *client) exec(text string) []repl.Result {
	p.t.Helper()
	results, err := p.conn.Exec(p.t.Context(), repl.Request{Text: text})
	if err != nil {
		p.t.Fatalf("%s: %v", text, err)
	}
	return results
}

// savedFile returns the text of the world as a saved file.
func (p *client) savedFile() string {
	p.t.Helper()
	return p.exec("save x.json")[0].(repl.Snapshot).World
}

// reopen saves the world, and opens the file without the game.
func (p *client) reopen() *client {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), "game.json")
	w := world.New()
	err := os.WriteFile(path, []byte(p.savedFile()), 0o600)
	if err == nil {
		err = save.LoadFile(w, path)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return &client{t: p.t, conn: transcript.Open(p.t, w, repl.Options{})}
}

// refuses runs commands that must fail for the given reason.
func (p *client) refuses(text, reason string) {
	p.t.Helper()
	if _, err := p.conn.Exec(p.t.Context(), repl.Request{Text: text}); err == nil || !strings.Contains(err.Error(), reason) {
		p.t.Errorf("%s: got %v, want %q", text, err, reason)
	}
}
