package link

import (
	"context"
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/inspector/internal/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// watchPeriod is how often a watched script is looked at. Looking works whatever way an editor saves.
const watchPeriod = 150 * time.Millisecond

// Watcher loads a script, and again whenever it or a file that it sources is saved, or the game restarts.
type Watcher struct {
	Conn *Conn
	Loop *ui.Loop
	Path string
	// Loaded is given the outcome of each load.
	Loaded func([]repl.Result, error)
}

// version is the state of what a load depends on.
type version struct {
	conn  repl.Conn
	files []stamp
}

type stamp struct {
	modified, size int64
}

func (w *Watcher) version(files []string) version {
	v := version{conn: w.Conn.conn(), files: make([]stamp, len(files))}
	for i, path := range files {
		if info, err := os.Stat(path); err == nil {
			v.files[i] = stamp{info.ModTime().UnixNano(), info.Size()}
		}
	}
	return v
}

func (v version) equal(other version) bool {
	return v.conn == other.conn && slices.Equal(v.files, other.files)
}

// Start makes the first load.
func (w *Watcher) Start() {
	type outcome struct {
		results []repl.Result
		files   []string
		loaded  version
	}
	ui.Go(w.Loop, func(ctx context.Context) (o outcome, err error) {
		before := w.version([]string{w.Path})
		o.files, err = (&repl.Shell{Conn: w.Conn}).Reload(ctx, w.Path, func(r repl.Result) { o.results = append(o.results, r) })
		o.loaded = w.version(o.files)
		o.loaded.conn, o.loaded.files[0] = before.conn, before.files[0] // a save during the load counts
		return o, err
	}, func(o outcome, err error) {
		w.Loaded(o.results, err)
		w.await(o.files, o.loaded)
	})
}

// await loads again once a change has stayed as it is for a period, so as not to read half a save.
func (w *Watcher) await(files []string, loaded version) {
	last := loaded
	w.Loop.Send(w.Loop.Every(watchPeriod, func() tea.Msg {
		now := w.version(files)
		if steady := now.equal(last); steady && !now.equal(loaded) {
			return ui.Then(w.Start)
		}
		last = now
		return nil
	}))
}
