//go:build unix

package main

import (
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// newSandboxWithSave returns a sandbox that holds save.json, in which @1.hp is 0.
func newSandboxWithSave(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.writeSave(`[{"id": 1, "hp": 0}] // a comment`)
	return s
}

func (s *sandbox) writeSave(text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, "save.json"), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) wantSave(want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.dir, "save.json")); string(got) != want {
		s.Errorf("save.json holds %s, want %s", got, want)
	}
}

func (s *sandbox) recoveryFiles() []string {
	files, _ := filepath.Glob(filepath.Join(s.dir, "ecsctl", "recovery", "*.json"))
	return files
}

func (s *sandbox) openPrompt() *console {
	return openConsole(s.TB, s.command("ecsctl", "repl", "save.json"))
}

// stop sends a signal, and returns the exit status.
func (c *console) stop(signal syscall.Signal) int {
	_ = c.cmd.Process.Signal(signal)
	_ = c.cmd.Wait()
	return c.cmd.ProcessState.ExitCode()
}

// leaveUnsaved runs a command at the prompt, and ends the session with SIGTERM.
func (s *sandbox) leaveUnsaved(command, answer string) {
	c := s.openPrompt().sees("ctrl+d leaves")
	c.typed(command, answer)
	c.stop(syscall.SIGTERM)
}

func TestUnsavedEditsSurviveASignal(t *testing.T) {
	for signal, wantStatus := range map[syscall.Signal]int{
		syscall.SIGHUP:  129,
		syscall.SIGINT:  130,
		syscall.SIGTERM: 143,
		syscall.SIGKILL: -1,
	} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newSandboxWithSave(t)
			c := s.openPrompt().sees("ctrl+d leaves")
			c.typed("set @1.hp = 7", "changed 1 entity")
			if signal == syscall.SIGKILL && !poll(func() bool { return s.recoveryFiles() != nil }) {
				t.Fatal("no recovery file was written")
			}
			if status := c.stop(signal); status != wantStatus {
				t.Errorf("the exit status is %d, want %d", status, wantStatus)
			}
			s.expect("save.json", "assert @1.hp == 0", "save.json has unsaved edits")

			c = s.openPrompt().sees("[r]estore").press("r\n").sees("ctrl+d leaves")
			c.typed("quit", "the world has changed")
			c.typed("save", "saved save.json")
			s.wantSave(`[{"id": 1, "hp": 7}] // a comment`)
			if files := s.recoveryFiles(); files != nil {
				t.Errorf("the save left %v", files)
			}
		})
	}
}

func TestRecoveredEditsDoNotReplaceANewerFile(t *testing.T) {
	s := newSandboxWithSave(t)
	s.leaveUnsaved("set @1.hp = 7", "changed 1 entity")
	const newer = `[{"id": 1, "hp": 100}]`
	s.writeSave(newer)

	c := s.openPrompt().sees("has changed since", "[o]pen").press("o\n").sees("ctrl+d leaves", "a bare save writes")
	c.typed("print @1.hp * 111", "777")
	c.typed("save", "saved ")
	s.wantSave(newer)
}

func TestRecoveryKeepsWhatTheFormatCannotHold(t *testing.T) {
	s := newSandboxWithSave(t)
	s.leaveUnsaved("system heal { set hp += 777 }", "defined system heal")
	c := s.openPrompt().sees("cannot hold them", "[o]pen").press("o\n").sees("ctrl+d leaves")
	c.typed("step heal", "0 -> 777")
}

func TestDiscardedEditsLeaveNoRecoveryFile(t *testing.T) {
	s := newSandboxWithSave(t)
	s.leaveUnsaved("set @1.hp = 7", "changed 1 entity")
	c := s.openPrompt().sees("[d]iscard").press("d\n").sees("ctrl+d leaves")
	c.typed("set @1.hp += 1", "changed 1 entity")
	if !poll(func() bool { return s.recoveryFiles() != nil }) {
		t.Fatal("no recovery file was written")
	}
	c.typed("quit", "leave again to discard")
	c.press("quit\r")
	if err := c.cmd.Wait(); err != nil || s.recoveryFiles() != nil {
		t.Errorf("got error %v, and the recovery files %v", err, s.recoveryFiles())
	}
}

func TestConcurrentWriteBacksTakeTurns(t *testing.T) {
	s := newSandboxWithSave(t)
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			for range 8 {
				if out, err := s.try("save.json", "set @1.hp += 1", "-w"); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			}
		})
	}
	writers.Wait()
	s.wantSave(`[{"id": 1, "hp": 24}] // a comment`)
}

func TestPastedTextIsSavedAsItWas(t *testing.T) {
	s := newSandbox(t)
	s.writeSave(`[{"id": 1, "text": ""}]`)
	c := s.openPrompt().sees("ctrl+d leaves")
	c.typed("\x1b[200~set @1.text = \"a\tb\ufffdc\"; save\x1b[201~", "saved save.json")
	s.wantSave("[{\"id\": 1, \"text\": \"a\\tb\ufffdc\"}]")
}
