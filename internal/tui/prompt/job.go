package prompt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/bubbles/v2/spinner"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

const (
	// maxRows is how many rows of one table are shown.
	maxRows = 100
	// maxResults is how many results of one command are shown, since a loop can print without end.
	maxResults = 2000
	// progressInterval is how often the output and the spinner of a running command are updated.
	progressInterval = 150 * time.Millisecond
)

// job is a command that runs in the background.
type job struct {
	command   string
	cancel    func()
	cancelled bool
	started   time.Time
	// progressUpdates counts the calls of updateProgress, and so selects the spinner's frame.
	progressUpdates int
	// printed is how many of the results have been printed.
	printed int

	// firstTick is the world's tick when it was first polled, and nil before that.
	firstTick *int64
	// latestTick is the world's tick at the latest poll, and nil until the tick has changed.
	latestTick *int64
	// polling is set while a request for the world's status is pending.
	polling bool

	// mu guards the fields below, which the command's goroutine writes.
	mu      sync.Mutex
	results []repl.Result
	// dropped counts the results beyond maxResults.
	dropped int
}

func (j *job) addResult(result repl.Result) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.results) < maxResults {
		j.results = append(j.results, result)
	} else {
		j.dropped++
	}
}

// Submit runs a command as if the user had entered it. If another command is running, it is queued.
func (m *Model) Submit(text string) {
	m.repeatCommand = ""
	if isRepeatable(text) {
		m.repeatCommand = text
	}
	if m.job != nil {
		m.queued = append(m.queued, text)
		return
	}
	m.startJob(text)
}

// isRepeatable reports whether text is a single command that Enter repeats on an empty line.
func isRepeatable(text string) bool {
	tokens := syntax.Scan(strings.TrimSpace(text))
	if len(tokens) == 0 || slices.ContainsFunc(tokens, endsStatement) {
		return false
	}
	name := tokens[0]
	if len(tokens) > 1 && name.Touches(tokens[1]) {
		return false // The word is part of an expression, such as tick+1.
	}
	return name.Is("step") || name.Is("tick") || name.Is("back") || name.Is("rewind")
}

// endsStatement reports whether t is a semicolon or a line break.
func endsStatement(t syntax.Token) bool {
	return t.Is(";") || t.Kind == syntax.Newline
}

// Cancel cancels the running command, and drops the queued ones.
func (m *Model) Cancel() {
	if m.job != nil {
		m.job.cancel()
		m.job.cancelled = true
		m.queued = nil
	}
}

func (m *Model) startJob(text string) {
	m.printText(Echo(text)...)
	j := &job{command: text, started: m.Loop.Now()}
	m.job = j
	if isRecordsCommand(text) {
		note, err := m.switchRecords(text)
		if err == nil {
			j.addResult(note)
		}
		m.finishJob(j, err)
		return
	}

	// The command's goroutine must not read the model, so it works on copies.
	conn := m.Conn
	redial := m.Redial
	shell := repl.Shell{Conn: conn, SavePath: m.SavePath, MaxRows: maxRows}
	run := func(ctx context.Context) (struct{}, error) {
		if redial && reconnectIfLost(ctx, conn) {
			j.addResult(repl.Note{Text: "attached again; variables, breakpoints and undo start afresh", Warning: true})
		}
		return struct{}{}, shell.Run(ctx, text, j.addResult)
	}
	j.cancel = ui.Go(m.Loop, run, func(_ struct{}, err error) { m.finishJob(j, err) })
	m.Loop.After(progressInterval, func() { m.updateProgress(j) })
}

// reconnectIfLost dials again if the connection is lost, and reports whether it made a new one.
func reconnectIfLost(ctx context.Context, conn *link.Conn) bool {
	if !conn.CanRedial() {
		return false
	}
	_, err := conn.Status(ctx)
	return link.IsDisconnected(err) && conn.Redial(ctx) == nil
}

func (m *Model) printNewResults(j *job) {
	j.mu.Lock()
	results := j.results[j.printed:]
	j.mu.Unlock()

	for _, result := range results {
		m.PrintResult(result)
	}
	j.printed += len(results)
}

// PrintResult prints a result. A table is cut to fit, and any other text wraps.
func (m *Model) PrintResult(result repl.Result) {
	if rows, isTable := result.(repl.Rows); isTable {
		m.printTable(rows)
	} else {
		m.printText(Result(result)...)
	}
}

// updateProgress prints the output of a job so far, and schedules itself again until the job ends.
func (m *Model) updateProgress(j *job) {
	if m.job != j {
		return
	}
	j.progressUpdates++
	m.printNewResults(j)
	m.pollTick(j)
	m.Loop.After(progressInterval, func() { m.updateProgress(j) })
}

// pollTick reads the world's tick for the progress line, unless an earlier request is still pending.
func (m *Model) pollTick(j *job) {
	if j.polling {
		return
	}
	j.polling = true
	ui.Go(m.Loop, m.Conn.Status, func(status repl.Status, err error) {
		j.polling = false
		if err != nil {
			return
		}
		if j.firstTick == nil {
			j.firstTick = &status.Tick
		}
		if status.Tick != *j.firstTick {
			j.latestTick = &status.Tick
		}
	})
}

// finishJob prints the rest of a job's output and its error, and starts the next queued command.
func (m *Model) finishJob(j *job, err error) {
	m.printNewResults(j)
	if j.dropped > 0 {
		m.printText(ui.Yellow.Text(fmt.Sprintf("%d more results are not shown", j.dropped)))
	}
	switch {
	case err != nil && j.cancelled:
		m.printText(ui.Yellow.Text("cancelled"))
	case err != nil:
		m.printText(Error(err)...)
	}

	m.job = nil
	if len(m.queued) > 0 {
		next := m.queued[0]
		m.queued = m.queued[1:]
		m.startJob(next)
	}
	m.Ran(j.command, j.results, err)
}

// Progress returns a spinner and the elapsed time of the running command. It returns nil if no
// command is running, or if the command has only just started.
func (m *Model) Progress() ui.Line {
	j := m.job
	if j == nil || j.progressUpdates == 0 {
		return nil
	}
	text := fmt.Sprintf(" running for %.1fs", m.Loop.Now().Sub(j.started).Seconds())
	if j.latestTick != nil {
		text += fmt.Sprintf(", at tick %d", *j.latestTick)
	}
	frames := spinner.MiniDot.Frames
	frame := frames[j.progressUpdates%len(frames)]
	return ui.Join(ui.Accent.Text(frame), ui.Muted.Text(text+"; ctrl+c cancels"))
}
