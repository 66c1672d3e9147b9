package inspector

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// terminal runs a model in a real Bubble Tea program, and keeps all that it writes.
type terminal struct {
	*testing.T
	keyboard io.Writer
	ended    chan error

	mu      sync.Mutex
	output  []byte
	screen  *vt.Emulator
	written chan struct{}
}

func runInTerminal(t *testing.T, model func(*ui.Loop) tea.Model) *terminal {
	in, keyboard, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(keyboard.Close(), in.Close()) })
	term := &terminal{T: t, keyboard: keyboard, ended: make(chan error, 1), written: make(chan struct{}, 1)}
	term.screen = vt.NewEmulator(80, 24)
	go io.Copy(io.Discard, term.screen) //nolint:errcheck // discards the emulator's answers to terminal queries
	t.Cleanup(func() { _ = term.screen.InputPipe().(io.Closer).Close() })
	program := tea.NewProgram(model(ui.NewLoop(t.Context())),
		tea.WithContext(t.Context()), tea.WithInput(in), tea.WithOutput(term), tea.WithWindowSize(80, 24))
	go func() {
		_, err := program.Run()
		term.ended <- err
	}()
	return term
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output = append(t.output, p...)
	_, _ = t.screen.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))) // a tty translates newlines in the same way
	select {
	case t.written <- struct{}{}:
	default:
	}
	return len(p), nil
}

// types sends keys, and waits until the program has written the texts, in order.
func (t *terminal) types(keys string, texts ...string) {
	t.Helper()
	t.mu.Lock()
	t.output = nil
	t.mu.Unlock()
	if _, err := io.WriteString(t.keyboard, keys); err != nil {
		t.Fatal(err)
	}
	timeout := time.After(time.Minute)
	for {
		t.mu.Lock()
		all := ansi.Strip(string(t.output))
		t.mu.Unlock()
		rest, found := all, true
		for i := 0; i < len(texts) && found; i++ {
			_, rest, found = strings.Cut(rest, texts[i])
		}
		if found {
			return
		}
		select {
		case <-t.written:
		case <-timeout:
			t.Fatalf("after %q, want %q in:\n%s", keys, texts, all)
		}
	}
}

func (t *terminal) ends() {
	t.Helper()
	if err := <-t.ended; err != nil {
		t.Fatal(err)
	}
}

func promptOn(t *testing.T, o Options) *terminal {
	return runInTerminal(t, func(loop *ui.Loop) tea.Model { return newInline(loop, link.Open(o.Conn, o.Redial), o) })
}

func TestInlinePromptRunsWhatIsTypedAheadInOrder(t *testing.T) {
	term := promptOn(t, Options{Conn: connect(t, paused(t, dungeon), repl.Options{})})
	term.types("step\r\r\rcount helth\rprint 6 * 7\r\x04", "12 -> 14", "drift in tick 1", "14 -> 16", "did you mean health?", "42")
	term.ends()
}

func TestInlinePromptKeepsOrderAfterATallResult(t *testing.T) {
	for command, end := range map[string]string{"find true": "(100 of 146 rows)", `print repeat("x", 4000) + "end"`: "end"} {
		term := promptOn(t, Options{Conn: connect(t, paused(t, "spawn 146"), repl.Options{})})
		term.types(command+"\rprint 6 * 7\r", "42")
		term.types("print 7 * 8\r\x04", "56")
		term.ends()
		if got, want := strings.Join(strings.Fields(term.screen.String()), " "), end+" › print 6 * 7 42 › print 7 * 8 56"; !strings.HasSuffix(got, want) {
			t.Errorf("the screen is\n%s\nand should end in %s", term.screen, want)
		}
	}
}

func TestInlinePromptAnnouncesAStopOnce(t *testing.T) {
	w := paused(t, dungeon)
	term := promptOn(t, Options{Conn: connect(t, w, repl.Options{})})
	term.types("break when tick == 2; break when tick == 4; tick 2\r", "stopped: breakpoint 1")
	if _, err := connect(t, w, repl.Options{}).Exec(t.Context(), repl.Request{Text: "tick 2"}); err != nil {
		t.Fatal(err)
	}
	isAnnounced := func() bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		return strings.Contains(term.screen.String(), "stopped: breakpoint 2")
	}
	for deadline := time.Now().Add(time.Minute); !isAnnounced() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	term.types("\x04")
	term.ends()
	if screen := term.screen.String(); strings.Count(screen, "stopped") != 2 {
		t.Errorf("the screen should show two stops, and is\n%s", screen)
	}
}

func TestInlinePromptAttachesAgain(t *testing.T) {
	gone := &spy{Conn: connect(t, paused(t, ""), repl.Options{}), cut: true}
	restarted := connect(t, paused(t, "spawn 1234"), repl.Options{})
	term := promptOn(t, Options{Conn: gone, Redial: func(context.Context) (repl.Conn, error) { return restarted, nil }})
	term.types("count\rquit\r", "attached again", "1234")
	term.ends()
}

func TestPromptOpensTheEditor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the editor is a shell script")
	}
	editor := filepath.Join(t.TempDir(), "editor")
	if err := os.WriteFile(editor, []byte(`#!/bin/sh`+"\n"+`printf '%s * %s\n' "$(cat "$2")" "$1" > "$2.new"; mv "$2.new" "$2"`), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("VISUAL", "")
	t.Setenv("EDITOR", editor+" 1111")
	term := promptOn(t, Options{Conn: connect(t, paused(t, ""), repl.Options{})})
	term.types("print 3\x0f", "1111")
	term.types("\r\x04", "3333")
	term.ends()
}
