//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// The size of a console.
const (
	consoleWidth  = 150
	consoleHeight = 40
)

// console is a program that runs on a pseudo-terminal, with an emulator that keeps its screen.
type console struct {
	testing.TB
	cmd *exec.Cmd
	pty *os.File

	mu     sync.Mutex
	screen *vt.Emulator
	// rendered caches the screen as text. It is empty if the program has written since.
	rendered string
}

// openConsole runs cmd until the test ends.
func openConsole(tb testing.TB, cmd *exec.Cmd) *console {
	tb.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: consoleWidth, Rows: consoleHeight})
	if err != nil {
		tb.Fatal(err)
	}
	c := &console{TB: tb, cmd: cmd, pty: terminal, screen: vt.NewEmulator(consoleWidth, consoleHeight)}

	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.Copy(c, terminal)
		_ = c.screen.InputPipe().(io.Closer).Close()
	})
	copying.Go(func() {
		// The emulator answers the program's queries, and would block if nothing read the answers.
		_, _ = io.Copy(terminal, c.screen)
		_, _ = io.Copy(io.Discard, c.screen)
	})
	tb.Cleanup(func() {
		kill(cmd)
		_ = terminal.Close()
		copying.Wait()
	})
	return c
}

// Write gives the program's output to the emulator.
func (c *console) Write(output []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rendered = ""
	return c.screen.Write(output)
}

// text returns what is on the screen.
func (c *console) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rendered == "" {
		c.rendered = c.screen.String()
	}
	return c.rendered
}

func (c *console) press(keys string) *console {
	c.Helper()
	if _, err := c.pty.WriteString(keys); err != nil {
		c.Fatal(err)
	}
	return c
}

// sees waits until the screen shows all the parts at once.
func (c *console) sees(parts ...string) *console {
	c.Helper()
	var screen string
	isMissing := func(part string) bool { return !strings.Contains(screen, part) }
	showsAll := func() bool {
		screen = c.text()
		return !slices.ContainsFunc(parts, isMissing)
	}
	if !poll(showsAll) {
		c.Fatalf("want %q on the screen:\n%s", parts, screen)
	}
	return c
}
