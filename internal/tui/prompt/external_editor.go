package prompt

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// openExternalEditor suspends the screen and opens the prompt's text in the user's editor. The
// edited text returns to the prompt, and is not run.
func (m *Model) openExternalEditor() {
	path, err := writeTempScript(m.editor.Text() + "\n")
	if err != nil {
		m.warnOnError("cannot edit", err)
		return
	}

	editor := preferredEditor()
	cmd := editorCommand(editor, path)
	if ui.ReadsStdin() {
		cmd.Stdin = os.Stdin
	}
	m.Loop.Send(tea.ExecProcess(cmd, func(runErr error) tea.Msg {
		edited, readErr := os.ReadFile(path)
		_ = os.Remove(path)
		return ui.Then(func() {
			if err := cmp.Or(runErr, readErr); err != nil {
				m.warnOnError(editor+" failed", err)
				return
			}
			text := strings.ReplaceAll(string(edited), "\r\n", "\n")
			m.setText(strings.TrimRight(text, "\n"))
		})
	}))
}

// preferredEditor returns $VISUAL, $EDITOR or the system's usual editor, whichever is set first.
func preferredEditor() string {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	return cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), fallback)
}

// editorCommand returns the command that edits a file. The editor is either a program, whose path
// may contain spaces, or a program followed by flags.
func editorCommand(editor, path string) *exec.Cmd {
	if _, err := exec.LookPath(editor); err == nil {
		return exec.Command(editor, path)
	}
	words := strings.Fields(editor)
	return exec.Command(words[0], append(words[1:], path)...)
}

// writeTempScript writes text to a new temporary file, which the caller must remove.
func writeTempScript(text string) (path string, err error) {
	file, err := os.CreateTemp("", "ecsctl-*.ecs")
	if err != nil {
		return "", err
	}
	_, writeErr := file.WriteString(text)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
