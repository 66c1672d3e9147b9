package link

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/repl"
)

// editLog keeps what export edits would give across a game's restarts. A game may
// die at any moment, so its list is fetched whenever its status says that the list has changed.
type editLog struct {
	mu           sync.Mutex
	past, latest editScript
	restarts     int
	// exportedPaths has the files that hold the list. Running one adds nothing new to it.
	exportedPaths []string
}

type editScript struct {
	text     string // without its heading
	warnings []repl.Result
	revision uint64
}

func (e *editLog) status(ctx context.Context, conn repl.Conn) (repl.Status, error) {
	e.mu.Lock()
	restarts, kept := e.restarts, e.latest.revision
	e.mu.Unlock()
	status, err := conn.Status(ctx)
	if err != nil || status.Edits == kept {
		return status, err
	}
	fetched, failure := conn.Exec(ctx, repl.Request{Text: "export edits", Background: true})
	now := editScript{revision: status.Edits}
	for _, result := range fetched {
		if export, ok := result.(repl.Export); ok {
			_, now.text, _ = strings.Cut(export.Text, "\n")
		} else {
			now.warnings = append(now.warnings, result)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if failure == nil && e.restarts == restarts && now.revision > e.latest.revision { // or else the next status tries again
		e.latest = now
	}
	return status, nil
}

func (e *editLog) exec(ctx context.Context, conn repl.Conn, req repl.Request) ([]repl.Result, error) {
	e.mu.Lock()
	req.Unlisted = req.Unlisted || (req.File != "" && slices.Contains(e.exportedPaths, absolute(req.File)))
	e.mu.Unlock()
	results, err := conn.Exec(ctx, req)
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, result := range results {
		if export, ok := result.(repl.Export); ok && export.Edits {
			heading, now, _ := strings.Cut(export.Text, "\n")
			export.Text = heading + "\n" + e.past.text + now
			results[i], e.exportedPaths = export, append(e.exportedPaths, absolute(export.Path))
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

// restarted files the list of the game that has gone.
func (e *editLog) restarted() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.past = editScript{text: e.past.text + e.latest.text, warnings: append(e.past.warnings, e.latest.warnings...)}
	e.latest = editScript{}
	e.restarts++
}
