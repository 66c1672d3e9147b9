package link

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/repl"
)

// edits keeps what export edits would give across a game's restarts. A game may
// die at any moment, so its list is fetched after each command that could have added to it.
type edits struct {
	mu           sync.Mutex
	past, latest script
	// written has the files that hold the list. Running one adds nothing new to it.
	written []string
}

type script struct {
	text     string // without its heading
	warnings []repl.Result
}

func (e *edits) exec(ctx context.Context, conn repl.Conn, req repl.Request) ([]repl.Result, error) {
	e.mu.Lock()
	req.Unlisted = req.Unlisted || req.File != "" && slices.Contains(e.written, absolute(req.File))
	e.mu.Unlock()
	results, err := conn.Exec(ctx, req)
	if req.ReadOnly || req.Background || Lost(err) {
		return results, err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if fetched, err := conn.Exec(context.WithoutCancel(ctx), repl.Request{Text: "export edits", ReadOnly: true}); err == nil {
		e.latest = script{}
		for _, result := range fetched {
			if export, ok := result.(repl.Export); ok {
				_, e.latest.text, _ = strings.Cut(export.Text, "\n")
			} else {
				e.latest.warnings = append(e.latest.warnings, result)
			}
		}
	}
	for i, result := range results {
		if export, ok := result.(repl.Export); ok && export.Edits {
			heading, now, _ := strings.Cut(export.Text, "\n")
			export.Text = heading + "\n" + e.past.text + now
			results[i], e.written = export, append(e.written, absolute(export.Path))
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
func (e *edits) restarted() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.past = script{e.past.text + e.latest.text, append(e.past.warnings, e.latest.warnings...)}
	e.latest = script{}
}
