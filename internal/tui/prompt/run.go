package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

const (
	maxRows = 100
	// maxResults is how many results of one command are shown; a loop can print without end.
	maxResults = 2000
	beat       = 150 * time.Millisecond
)

var repeatable = regexp.MustCompile(`(?i)^\s*(step|tick|back|rewind)(\s[^;\n]*)?$`)

// job is a running command.
type job struct {
	cancel    func()
	cancelled bool
	started   time.Time
	beats     int
	shown     int // of the results
	// tick is the world's, once it has been seen to move.
	tick, firstTick *int64
	asking          bool

	mu      sync.Mutex
	results []repl.Result
	dropped int
}

func (j *job) add(result repl.Result) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.results) < maxResults {
		j.results = append(j.results, result)
	} else {
		j.dropped++
	}
}

// Submit runs a command as if it were typed, after any that is running.
func (m *Model) Submit(text string) {
	m.last = ""
	if repeatable.MatchString(text) {
		m.last = text
	}
	if m.job != nil {
		m.waiting = append(m.waiting, text)
		return
	}
	m.start(text)
}

// Cancel stops the running command, and drops those that wait for it.
func (m *Model) Cancel() {
	if m.job != nil {
		m.job.cancel()
		m.job.cancelled, m.waiting = true, nil
	}
}

func (m *Model) start(text string) {
	m.Print(Echo(text)...)
	j := &job{started: m.Loop.Now()}
	m.job = j
	shell, conn, redial := repl.Shell{Conn: m.Conn, SavePath: m.SavePath, MaxRows: maxRows}, m.Conn, m.Redial
	j.cancel = ui.Go(m.Loop, func(ctx context.Context) (struct{}, error) {
		if redial && conn.CanRedial() {
			if _, err := conn.Status(ctx); link.IsDisconnected(err) && conn.Redial(ctx) == nil {
				j.add(repl.Note{Text: "attached again; variables, breakpoints and undo start afresh", Warning: true})
			}
		}
		return struct{}{}, shell.Run(ctx, text, j.add)
	}, func(_ struct{}, err error) { m.finish(j, err) })
	m.Loop.After(beat, func() { m.pulse(j) })
}

func (m *Model) show(j *job) {
	j.mu.Lock()
	fresh := j.results[j.shown:]
	j.mu.Unlock()
	for _, result := range fresh {
		m.Print(Result(result)...)
	}
	j.shown += len(fresh)
}

// pulse shows what a long command has done so far.
func (m *Model) pulse(j *job) {
	if m.job != j {
		return
	}
	j.beats++
	m.show(j)
	if !j.asking {
		j.asking = true
		ui.Go(m.Loop, m.Conn.Status, func(status repl.Status, err error) {
			j.asking = false
			if err != nil {
				return
			}
			j.firstTick = cmp.Or(j.firstTick, &status.Tick)
			if status.Tick != *j.firstTick {
				j.tick = &status.Tick
			}
		})
	}
	m.Loop.After(beat, func() { m.pulse(j) })
}

func (m *Model) finish(j *job, err error) {
	m.show(j)
	if j.dropped > 0 {
		m.Print(ui.Yellow.Text(fmt.Sprintf("%d more results are not shown", j.dropped)))
	}
	switch {
	case err != nil && j.cancelled:
		m.Print(ui.Yellow.Text("cancelled"))
	case err != nil:
		m.Print(Error(err)...)
	}
	m.job = nil
	if len(m.waiting) > 0 {
		next := m.waiting[0]
		m.waiting = m.waiting[1:]
		m.start(next)
	}
	m.Ran(j.results, err)
}

// Progress describes the running command, once it has taken long enough to notice.
func (m *Model) Progress() ui.Line {
	j := m.job
	if j == nil || j.beats == 0 {
		return nil
	}
	text := fmt.Sprintf(" running for %.1fs", m.Loop.Now().Sub(j.started).Seconds())
	if j.tick != nil {
		text += fmt.Sprintf(", at tick %d", *j.tick)
	}
	frames := spinner.MiniDot.Frames
	return ui.Join(ui.Accent.Text(frames[j.beats%len(frames)]), ui.Muted.Text(text+"; ctrl+c cancels"))
}

// openEditor lets the user's editor change the text. It does not run it.
func (m *Model) openEditor() {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), fallback)
	words := []string{editor}
	if _, err := exec.LookPath(editor); err != nil {
		words = strings.Fields(editor) // a program with flags
	}
	f, err := os.CreateTemp("", "ecsctl-*.ecs")
	if err == nil {
		_, err = f.WriteString(m.editor.Text() + "\n")
		if err = errors.Join(err, f.Close()); err != nil {
			_ = os.Remove(f.Name())
		}
	}
	m.warn("cannot edit", err)
	if err != nil {
		return
	}
	m.Loop.Send(tea.ExecProcess(exec.Command(words[0], append(words[1:], f.Name())...), func(failure error) tea.Msg {
		text, err := os.ReadFile(f.Name())
		_ = os.Remove(f.Name())
		return ui.Then(func() {
			if err = cmp.Or(failure, err); err == nil {
				m.setText(strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"))
			}
			m.warn(editor+" failed", err)
		})
	}))
}
