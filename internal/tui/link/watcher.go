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
	// OnLoad is given the outcome of each load.
	OnLoad func([]repl.Result, error)
	// Failed is set from a load that fails until one that does not.
	Failed bool
}

// loadInputs is the state of what a load depends on.
type loadInputs struct {
	redials int
	files   map[string]fileStamp
}

type fileStamp struct {
	modified, size int64
}

func (w *Watcher) currentInputs(files []string) loadInputs {
	v := loadInputs{w.Conn.redialCount(), map[string]fileStamp{}}
	for _, path := range files {
		v.files[path] = fileStamp{}
		if info, err := os.Stat(path); err == nil {
			v.files[path] = fileStamp{info.ModTime().UnixNano(), info.Size()}
		}
	}
	return v
}

func (v loadInputs) equal(other loadInputs) bool {
	return v.redials == other.redials && maps.Equal(v.files, other.files)
}

// loadAttempt is one load.
type loadAttempt struct {
	results []repl.Result
	files   []string
	inputs  loadInputs
	failure string
	// final means that trying again is of no use. A failure may be the game's and not the
	// script's, so it is final only if it repeats, and the game then answers.
	final bool
}

// Start makes the first load.
func (w *Watcher) Start() { w.load(loadAttempt{files: []string{w.Path}}) }

func (w *Watcher) load(last loadAttempt) {
	ui.Go(w.Loop, func(ctx context.Context) (a loadAttempt, err error) {
		began, before := time.Now().UnixNano(), w.currentInputs(last.files)
		a.files, err = (&repl.Shell{Conn: w.Conn}).Reload(ctx, w.Path, func(r repl.Result) { a.results = append(a.results, r) })
		// A save during the load must count as one after it.
		a.inputs = loadInputs{before.redials, w.currentInputs(a.files).files}
		for path, after := range a.inputs.files {
			if was, known := before.files[path]; known || after.modified >= began {
				a.inputs.files[path] = was
			}
		}
		a.final = err == nil
		if err != nil {
			a.failure = err.Error()
			a.final = a.repeats(last) && w.gameResponds(ctx)
		}
		return a, err
	}, func(a loadAttempt, err error) {
		w.Failed = err != nil
		if !a.repeats(last) {
			w.OnLoad(a.results, err)
		}
		w.pollForChange(a)
	})
}

func (a loadAttempt) repeats(last loadAttempt) bool {
	return a.failure != "" && a.failure == last.failure && a.inputs.equal(last.inputs)
}

func (w *Watcher) gameResponds(ctx context.Context) bool {
	_, err := w.Conn.Status(ctx)
	return err == nil
}

// pollForChange loads again once a change has stayed as it is for a period, so as not to read half a save.
func (w *Watcher) pollForChange(last loadAttempt) {
	seen := last.inputs
	w.Loop.Send(w.Loop.Every(watchPeriod, func() tea.Msg {
		now := w.currentInputs(last.files)
		if now.equal(seen) && (!now.equal(last.inputs) || (!last.final && w.gameResponds(w.Loop.Ctx))) {
			return ui.Then(func() { w.load(last) })
		}
		seen = now
		return nil
	}))
}
