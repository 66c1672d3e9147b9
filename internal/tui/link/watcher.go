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

// watchPeriod is how often the watched files are polled. Unlike file notifications, polling works
// whichever way an editor saves.
const watchPeriod = 150 * time.Millisecond

// Watcher loads a script. It loads the script again whenever the script or a file that it sources
// is saved, and whenever the game restarts.
type Watcher struct {
	Conn *Conn
	Loop *ui.Loop
	Path string
	// OnLoad is called with the outcome of each load, except a repeat of the last failure.
	OnLoad func([]repl.Result, error)
	// Failed is true while the latest load has failed.
	Failed bool
}

// loadInputs is the state of everything that a load depends on: the run of the game, and the files.
type loadInputs struct {
	redials int
	files   map[string]fileStamp
}

// fileStamp identifies a version of a file. It is zero for a missing file.
type fileStamp struct {
	modified int64 // in Unix nanoseconds
	size     int64
}

func (w *Watcher) currentInputs(files []string) loadInputs {
	inputs := loadInputs{redials: w.Conn.redialCount(), files: map[string]fileStamp{}}
	for _, path := range files {
		var stamp fileStamp
		if info, err := os.Stat(path); err == nil {
			stamp = fileStamp{modified: info.ModTime().UnixNano(), size: info.Size()}
		}
		inputs.files[path] = stamp
	}
	return inputs
}

func (v loadInputs) equal(other loadInputs) bool {
	return v.redials == other.redials && maps.Equal(v.files, other.files)
}

// loadAttempt is the outcome of one load.
type loadAttempt struct {
	results []repl.Result
	files   []string // the script and the files that it sourced
	inputs  loadInputs
	failure string // the text of the error, if there was one
	// final means that a retry with the same inputs is of no use. A failure may be the game's
	// fault and not the script's, so it is final only if it repeats and the game then responds.
	final bool
}

// Start makes the first load.
func (w *Watcher) Start() { w.load(loadAttempt{files: []string{w.Path}}) }

// load runs the script in the background, reports the outcome, and goes back to polling.
func (w *Watcher) load(last loadAttempt) {
	run := func(ctx context.Context) (loadAttempt, error) { return w.runScript(ctx, last) }
	ui.Go(w.Loop, run, func(attempt loadAttempt, err error) {
		w.Failed = err != nil
		if !attempt.repeats(last) {
			w.OnLoad(attempt.results, err)
		}
		w.pollForChange(attempt)
	})
}

func (w *Watcher) runScript(ctx context.Context, last loadAttempt) (attempt loadAttempt, err error) {
	began := time.Now().UnixNano()
	before := w.currentInputs(last.files)

	shell := &repl.Shell{Conn: w.Conn}
	attempt.files, err = shell.Reload(ctx, w.Path, func(r repl.Result) {
		attempt.results = append(attempt.results, r)
	})

	// The attempt keeps the stamps from before the load, so that a save during the load causes
	// another load.
	attempt.inputs = loadInputs{redials: before.redials, files: w.currentInputs(attempt.files).files}
	for path, after := range attempt.inputs.files {
		if stamp, known := before.files[path]; known || after.modified >= began {
			attempt.inputs.files[path] = stamp
		}
	}

	attempt.final = err == nil
	if err != nil {
		attempt.failure = err.Error()
		attempt.final = attempt.repeats(last) && w.gameResponds(ctx)
	}
	return attempt, err
}

// repeats reports whether a failed in the same way as last, with the same inputs.
func (a loadAttempt) repeats(last loadAttempt) bool {
	return a.failure != "" && a.failure == last.failure && a.inputs.equal(last.inputs)
}

func (w *Watcher) gameResponds(ctx context.Context) bool {
	_, err := w.Conn.Status(ctx)
	return err == nil
}

// pollForChange loads the script again when its inputs change, or when a failure is worth a retry.
// The inputs must first stay the same for one period, so that a half-written file is not read.
func (w *Watcher) pollForChange(last loadAttempt) {
	seen := last.inputs
	w.Loop.Send(w.Loop.Every(watchPeriod, func() tea.Msg {
		now := w.currentInputs(last.files)
		if !now.equal(seen) {
			seen = now
			return nil
		}
		changed := !now.equal(last.inputs)
		if changed || (!last.final && w.gameResponds(w.Loop.Ctx)) {
			return ui.Then(func() { w.load(last) })
		}
		return nil
	}))
}
