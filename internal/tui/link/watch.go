package link

import (
	"context"
	"maps"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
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
	// Failed is set from a load that fails until one that does not.
	Failed bool
}

// version is the state of what a load depends on.
type version struct {
	run   int
	files map[string]stamp
}

type stamp struct {
	modified, size int64
}

func (w *Watcher) version(files []string) version {
	v := version{w.Conn.run(), map[string]stamp{}}
	for _, path := range files {
		v.files[path] = stamp{}
		if info, err := os.Stat(path); err == nil {
			v.files[path] = stamp{info.ModTime().UnixNano(), info.Size()}
		}
	}
	return v
}

func (v version) equal(other version) bool {
	return v.run == other.run && maps.Equal(v.files, other.files)
}

// attempt is one load.
type attempt struct {
	results []repl.Result
	files   []string
	of      version
	failure string
	// final means that trying again is of no use. A failure may be the game's and not the
	// script's, so it is final only if it repeats, and the game then answers.
	final bool
}

// Start makes the first load.
func (w *Watcher) Start() { w.load(attempt{files: []string{w.Path}}) }

func (w *Watcher) load(last attempt) {
	ui.Go(w.Loop, func(ctx context.Context) (a attempt, err error) {
		began, before := time.Now().UnixNano(), w.version(last.files)
		a.files, err = (&repl.Shell{Conn: w.Conn}).Reload(ctx, w.Path, func(r repl.Result) { a.results = append(a.results, r) })
		// A save during the load must count as one after it.
		a.of = version{before.run, w.version(a.files).files}
		for path, after := range a.of.files {
			if was, known := before.files[path]; known || after.modified >= began {
				a.of.files[path] = was
			}
		}
		a.final = err == nil
		if err != nil {
			a.failure = err.Error()
			a.final = a.repeats(last) && w.answers(ctx)
		}
		return a, err
	}, func(a attempt, err error) {
		w.Failed = err != nil
		if !a.repeats(last) {
			w.Loaded(a.results, err)
		}
		w.await(a)
	})
}

func (a attempt) repeats(last attempt) bool {
	return a.failure != "" && a.failure == last.failure && a.of.equal(last.of)
}

func (w *Watcher) answers(ctx context.Context) bool {
	_, err := w.Conn.Status(ctx)
	return err == nil
}

// await loads again once a change has stayed as it is for a period, so as not to read half a save.
func (w *Watcher) await(last attempt) {
	seen := last.of
	w.Loop.Send(w.Loop.Every(watchPeriod, func() tea.Msg {
		now := w.version(last.files)
		if now.equal(seen) && (!now.equal(last.of) || (!last.final && w.answers(w.Loop.Ctx))) {
			return ui.Then(func() { w.load(last) })
		}
		seen = now
		return nil
	}))
}
