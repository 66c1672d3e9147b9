package repl_test

import (
	"bytes"
	"flag"
	"strings"

	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// The properties try the same cases in every run. To try others:
//
//	go test ./repl -run Property -rapid.seed 0 -rapid.checks 1000
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// subject is a world under a property test, with a client.
type subject struct {
	t     *rapid.T
	world *world.World
	conn  repl.Conn
}

func newSubject(t *rapid.T, w *world.World) *subject {
	s := &subject{t, w, transcript.Open(t, w, repl.Options{})}
	t.Cleanup(func() { _ = s.conn.Close() })
	return s
}

func (s *subject) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *subject) try(text string) ([]repl.Result, error) {
	s.t.Log(text)
	return s.conn.Exec(s.t.Context(), repl.Request{Text: text})
}

func (s *subject) run(text string) []repl.Result {
	s.t.Helper()
	results, err := s.try(text)
	s.must(err)
	return results
}

func (s *subject) saved() string {
	var file bytes.Buffer
	s.must(save.Write(&file, s.world))
	return file.String()
}

// reopened returns a subject on w, loaded from what the save command gives.
func (s *subject) reopened(w *world.World) *subject {
	s.must(save.Load(w, strings.NewReader(s.run(`save "world.json"`)[0].(repl.Snapshot).World)))
	return newSubject(s.t, w)
}

// wantSaved fails at the first line in which the world differs from a file.
func (s *subject) wantSaved(file string) {
	s.t.Helper()
	got, want := strings.Split(s.saved(), "\n"), strings.Split(file, "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			s.t.Fatalf("line %d of the saved world:\ngot  %s\nwant %s", i+1, got[i], want[i])
		}
	}
}

func drawOne[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}
