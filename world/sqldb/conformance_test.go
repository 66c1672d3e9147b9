package sqldb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/backend/backendtest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// uncachedStore reads everything from the database again in each transaction.
type uncachedStore struct{ *store }

func (s uncachedStore) Commit() error {
	err := s.store.Commit()
	s.clearCaches()
	return err
}

func TestConformance(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		t.Run("cached", func(t *testing.T) {
			backendtest.Run(t, func(t *testing.T) backend.Backend { return create(t, fresh(t)).store })
		})
		t.Run("uncached", func(t *testing.T) {
			backendtest.Run(t, func(t *testing.T) backend.Backend { return uncachedStore{create(t, fresh(t)).store} })
		})
	})
}

// TestTranscripts also checks that, after each transcript, the database matches the world in memory.
func TestTranscripts(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		transcript.Files(t, "../../repl/testdata/*.txt", func(t *testing.T) repl.Conn {
			target := fresh(t)
			w := create(t, target).World()
			return checkOnClose{attach(t, w).Conn, func() { wantEqual(t, "the stored world", stored(t, target), fileOf(t, w)) }}
		})
	})
}

// checkOnClose is a connection that runs a check before it closes.
type checkOnClose struct {
	repl.Conn
	check func()
}

func (c checkOnClose) Close() error {
	c.check()
	return c.Conn.Close()
}

func TestRoguelike(t *testing.T) {
	play := func(t *testing.T, w *world.World, populate bool, ticks int) string {
		game := roguelike.New(w)
		if populate {
			must(t, game.Populate(true))
		}
		for range ticks {
			must(t, w.Tick(time.Second/roguelike.Rate))
		}
		return fileOf(t, w)
	}
	want := play(t, world.New(world.Seed(7)), true, 200)
	onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
		target := fresh(t)
		wantEqual(t, "after 200 ticks", play(t, create(t, target, world.Seed(7)).World(), true, 200), want)
		wantEqual(t, "without the game", stored(t, target), want)

		target = fresh(t)
		first := create(t, target, world.Seed(7))
		play(t, first.World(), true, 77)
		must(t, first.Close())
		wantEqual(t, "with a restart", play(t, create(t, target).World(), false, 123), want)
	})
}

// samples returns world files with every kind of value, name and id.
func samples(t *testing.T) map[string]string {
	paths, err := filepath.Glob("testdata/*.json")
	must(t, err)
	files := map[string]string{}
	for _, path := range append(paths, "../save/testdata/version1.json", "../save/testdata/version2.json") {
		text, err := os.ReadFile(path)
		must(t, err)
		files[filepath.Base(path)] = string(text)
	}
	return files
}

func TestCopiesAreExact(t *testing.T) {
	for name, file := range samples(t) {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, "through memory", fileOf(t, loaded(t, world.New(), file)), file)
			copied := file
			onBothDatabases(t, func(t *testing.T, fresh func(testing.TB) string) {
				target := fresh(t)
				must(t, Import(t.Context(), target, strings.NewReader(copied), false))
				copied = stored(t, target) // The PostgreSQL subtest imports what SQLite exported.
				wantEqual(t, "the copy", copied, file)
			})
		})
	}
}
