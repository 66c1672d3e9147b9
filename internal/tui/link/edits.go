package link

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/repl"
)

// editLog keeps the output of "export edits" across restarts of a game. A game may die at any
// moment, so its edits are fetched whenever its status says that they have changed.
type editLog struct {
	mu       sync.Mutex
	past     editScript // the edits of earlier runs of the game
	latest   editScript // the edits of the current run, as last fetched
	restarts int
	// exportedPaths holds the files that the edits were exported to. Running one of these files
	// only repeats edits that are already in the log, so it is not recorded.
	exportedPaths []string
}

// editScript is the output of "export edits".
type editScript struct {
	text     string // without its heading line
	warnings []repl.Result
	revision uint64 // the value of repl.Status.Edits that text belongs to
}

// status returns the result of getStatus, and fetches the game's edits if they have changed. If that
// fetch fails or is overtaken, the next call tries again.
func (e *editLog) status(
	ctx context.Context, conn repl.Conn, getStatus func(context.Context) (repl.Status, error),
) (repl.Status, error) {
	e.mu.Lock()
	restarts := e.restarts
	revision := e.latest.revision
	e.mu.Unlock()

	status, err := getStatus(ctx)
	if err != nil || status.Edits == revision {
		return status, err
	}
	fetched, ok := fetchEdits(ctx, conn, status.Edits)

	e.mu.Lock()
	defer e.mu.Unlock()
	if ok && e.restarts == restarts && fetched.revision > e.latest.revision {
		e.latest = fetched
	}
	return status, nil
}

func fetchEdits(ctx context.Context, conn repl.Conn, revision uint64) (script editScript, ok bool) {
	results, err := conn.Exec(ctx, repl.Request{Text: "export edits", Background: true})
	script.revision = revision
	for _, result := range results {
		if export, isExport := result.(repl.Export); isExport {
			_, script.text, _ = strings.Cut(export.Text, "\n")
		} else {
			script.warnings = append(script.warnings, result)
		}
	}
	return script, err == nil
}

// exec runs a request. If the request exports edits, exec adds those of the game's earlier runs to
// the result.
func (e *editLog) exec(ctx context.Context, conn repl.Conn, req repl.Request) ([]repl.Result, error) {
	e.mu.Lock()
	if req.File != "" && slices.Contains(e.exportedPaths, absolute(req.File)) {
		req.Unlisted = true
	}
	e.mu.Unlock()

	results, err := conn.Exec(ctx, req)

	e.mu.Lock()
	defer e.mu.Unlock()
	for i, result := range results {
		if export, ok := result.(repl.Export); ok && export.Edits {
			heading, current, _ := strings.Cut(export.Text, "\n")
			export.Text = heading + "\n" + e.past.text + current
			results[i] = export
			e.exportedPaths = append(e.exportedPaths, absolute(export.Path))
			return slices.Concat(e.past.warnings, results), err
		}
	}
	return results, err
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// restarted moves the edits of the run that has ended to those of the earlier runs.
func (e *editLog) restarted() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.past = editScript{text: e.past.text + e.latest.text, warnings: append(e.past.warnings, e.latest.warnings...)}
	e.latest = editScript{}
	e.restarts++
}
