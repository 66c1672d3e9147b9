package host_test

import (
	"iter"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
	"github.com/ecsctl/ecsctl/world/save"
)

type (
	handle uint64
	vitals struct{ HP int }
	bond   struct {
		To      handle
		Friends []handle
		Grudges map[handle]int
	}
	asleep  struct{}
	weather struct {
		Rain float64
		Boss handle
	}
)

// dungeon has a map for each component, and no loop: tests play the game between commands.
type dungeon struct {
	living  map[handle]bool
	next    handle
	vitals  map[handle]vitals
	bonds   map[handle]*bond
	asleep  map[handle]asleep
	names   map[uint64]string
	weather weather
}

// newDungeon gives the entities 10, 20, … hit points.
func newDungeon(ids ...handle) *dungeon {
	d := &dungeon{living: map[handle]bool{}, next: 100, vitals: map[handle]vitals{}, bonds: map[handle]*bond{}, names: map[uint64]string{}}
	for i, e := range ids {
		d.living[e], d.vitals[e] = true, vitals{10 * (i + 1)}
	}
	return d
}

func (d *dungeon) kill(e handle) {
	delete(d.living, e)
	delete(d.vitals, e)
	delete(d.bonds, e)
	delete(d.asleep, e)
}

func (d *dungeon) ecs() host.World { return d.maps().World() }

func (d *dungeon) maps() host.Maps[handle] {
	return host.Maps[handle]{
		Entities:   listing(maps.Keys(d.living)),
		Alive:      func(e handle) bool { return d.living[e] },
		Spawn:      func() handle { d.next++; d.living[d.next] = true; return d.next },
		Despawn:    d.kill,
		Components: []host.Store[handle]{host.Map("", &d.vitals), host.Map("", &d.bonds), host.Map("", &d.asleep)},
	}
}

func (d *dungeon) attach(t *testing.T, options ...host.Option) *prompt {
	names := host.Names(func(id uint64) string { return d.names[id] })
	return attachTo(t, d.ecs(), append(options, names, host.Resource("", &d.weather))...)
}

func listing[E any](all iter.Seq[E]) func() iter.Seq[E] {
	return func() iter.Seq[E] { return all }
}

// prompt is a client of a game that is waiting for input.
type prompt struct {
	*host.Host
	t    *testing.T
	conn repl.Conn
}

func attachTo(t *testing.T, w host.World, options ...host.Option) *prompt {
	h := host.New(w, append([]host.Option{host.Lock(new(sync.Mutex))}, options...)...)
	return &prompt{h, t, transcript.Open(t, h.World(), repl.Options{})}
}

// replay checks a transcript in testdata/data.
func (p *prompt) replay(name string) {
	p.t.Helper()
	path := filepath.Join("testdata", "data", name+".txt")
	text, err := os.ReadFile(path)
	if err != nil {
		p.t.Fatal(err)
	}
	transcript.Golden(p.t, path, transcript.Replay(p.t, &repl.Shell{Conn: p.conn}, string(text)))
}

func (p *prompt) exec(text string) []repl.Result {
	p.t.Helper()
	results, err := p.conn.Exec(p.t.Context(), repl.Request{Text: text})
	if err != nil {
		p.t.Fatalf("%s: %v", text, err)
	}
	return results
}

func (p *prompt) file() string {
	p.t.Helper()
	return p.exec("save x.json")[0].(repl.Snapshot).World
}

// reopen saves the world, and opens the file without the game.
func (p *prompt) reopen() *prompt {
	p.t.Helper()
	path, w := filepath.Join(p.t.TempDir(), "game.json"), world.New()
	err := os.WriteFile(path, []byte(p.file()), 0o600)
	if err == nil {
		err = save.LoadFile(w, path)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return &prompt{t: p.t, conn: transcript.Open(p.t, w, repl.Options{})}
}
