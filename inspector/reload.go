package inspector

import (
	"path/filepath"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// onScriptLoaded shows the outcome of a load of the watched script.
func (m *screen) onScriptLoaded(results []repl.Result, err error) {
	for _, result := range results {
		m.log.printResult(result)
	}
	m.log.print(reloadReport(nil, err)...)
	m.log.scrollToEnd()
	lines := reloadReport(results, err)
	m.message = lines[len(lines)-1]
	if err != nil {
		m.setMessage(ui.Red, err.Error())
	}
	m.Refresh()
}

// watchIndicator returns the label that says which script is watched, and whether its last load
// failed.
func watchIndicator(w *link.Watcher) ui.Line {
	const longest = 16
	switch {
	case w == nil:
		return nil
	case w.Failed:
		return ui.Join(ui.Red.Bold(filepath.Base(w.Path)).Fit(longest), ui.Red.Bold(" failed"))
	}
	return ui.Muted.Text("watching " + filepath.Base(w.Path)).Fit(longest + len("watching "))
}

// reloadReport formats the outcome of a load of the watched script.
func reloadReport(results []repl.Result, err error) (lines []ui.Line) {
	for _, result := range results {
		lines = append(lines, prompt.Result(result)...)
	}
	if err != nil {
		lines = append(lines, prompt.Error(err)...)
		lines = append(lines, ui.Yellow.Text("the script was not loaded, and nothing has changed"))
	}
	return lines
}
