package host_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

// playing runs frame at 60 Hz on synctest's clock, and returns a client. The game is resumed when
// the test ends.
func playing(t *testing.T, h *host.Host, frame func()) *fixture {
	runAt60Hz(t, func(context.Context) { frame() })
	t.Cleanup(h.World().Resume)
	time.Sleep(2 * frameLength)
	r := &fixture{game: &game{Host: h}, t: t}
	r.conn = r.connect()
	return r
}

// replay checks a transcript in testdata/data.
func (r *fixture) replay(name string) {
	r.t.Helper()
	path := filepath.Join("testdata", "data", name+".txt")
	text, err := os.ReadFile(path)
	if err != nil {
		r.t.Fatal(err)
	}
	transcript.Golden(r.t, path, transcript.Replay(r.t, &repl.Shell{Conn: r.conn}, string(text)))
}
