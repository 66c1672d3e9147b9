package save_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// These environment variables tell a child process which file to save, and where to stop.
const (
	killPathVariable  = "SAVE_TEST_KILL_PATH"
	killPointVariable = "SAVE_TEST_KILL_POINT"
)

// stoppedLine is what the child process prints when it has reached its kill point.
const stoppedLine = "stopped\n"

// A killPoint is a place in a save at which the child process waits to be killed.
type killPoint string

const (
	beforeFirstByte killPoint = "before the first byte"
	halfWritten     killPoint = "half written"
	afterLastByte   killPoint = "after the last byte"
	afterSave       killPoint = "after the save"
)

// TestKilledSaves kills a process at chosen points of a save, and checks that the file is then
// the old one or the complete new one. Package textfile tests the file's state between the system
// calls that follow the last byte.
func TestKilledSaves(t *testing.T) {
	if path := os.Getenv(killPathVariable); path != "" {
		saveUntil(t, path, killPoint(os.Getenv(killPointVariable)))
		return
	}

	// The text is several times the size of the write buffer, so that half of it reaches the disk.
	var lines strings.Builder
	for id := range 20 {
		fmt.Fprintf(&lines, `{"id":%d,"n":0,"text":"%s"}`+"\n", id, strings.Repeat("x", 20_000))
	}
	formats := map[string]string{
		"plain JSON": lines.String(),
		"world file": saved(t, loaded(t, world.New(), lines.String())),
	}

	for format, oldText := range formats {
		uninterrupted := open(t, create(t, oldText))
		uninterrupted.run("set n += 1; save")
		newText := uninterrupted.file()

		for _, point := range []killPoint{beforeFirstByte, halfWritten, afterLastByte, afterSave} {
			t.Run(format+"/"+string(point), func(t *testing.T) {
				path := create(t, oldText)
				killSaveAt(t, path, point)
				checkTempFile(t, filepath.Dir(path), point, newText)

				want := oldText
				if point == afterSave {
					want = newText
				}
				survivor := open(t, path)
				if survivor.file() != want {
					t.Fatal("the file has the wrong content after the kill")
				}

				survivor.run("set n = 1; save")
				if survivor.file() != newText {
					t.Error("the next save gave the wrong content")
				}
			})
		}
	}
}

// killSaveAt starts a child process that saves the file, and kills it when it reaches point.
func killSaveAt(t *testing.T, path string, point killPoint) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledSaves$")
	child.Env = append(os.Environ(), killPathVariable+"="+path, killPointVariable+"="+string(point))
	_, err := child.StdinPipe() // The child blocks on this pipe, which stays open until Wait.
	must(t, err)
	stdout, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())

	output := bufio.NewReader(stdout)
	line, _ := output.ReadString('\n')
	_ = child.Process.Kill() // This fails only if the child has exited, which is reported below.
	rest, _ := io.ReadAll(output)
	_ = child.Wait() // The error says that the child was killed.
	if line != stoppedLine {
		t.Fatalf("the child did not reach its kill point:\n%s%s", line, rest)
	}
}

// checkTempFile checks, by the temporary file that is left in dir, that the kill came at point.
func checkTempFile(t *testing.T, dir string, point killPoint, newText string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, ".ecsctl-*.tmp"))
	must(t, err)
	if point == afterSave {
		if len(paths) != 0 {
			t.Errorf("a finished save left %v", paths)
		}
		return
	}
	if len(paths) != 1 {
		t.Fatalf("the kill left %v, want one temporary file", paths)
	}

	written, err := os.ReadFile(paths[0])
	must(t, err)
	if !strings.HasPrefix(newText, string(written)) {
		t.Error("the temporary file is not a prefix of the new text")
	}
	isPartial := len(written) > 0 && len(written) < len(newText)
	if point == halfWritten && !isPartial {
		t.Errorf("the temporary file has %d of %d bytes", len(written), len(newText))
	}
}

// saveUntil runs in the child process. It edits the world and writes it back through the world's
// origin, as the save command does, but stops at point.
func saveUntil(t *testing.T, path string, point killPoint) {
	o := open(t, path)
	o.run("set n += 1")

	w := (*core.World)(o.world)
	w.LockState()
	origin := w.Origin()
	w.Unlock()

	content, _, err := origin.Render(t.Context(), func(out io.Writer) error { return save.Write(out, o.world) })
	must(t, err)
	var text bytes.Buffer
	must(t, content(&text))

	stopIfAt := func(here killPoint) {
		if here == point {
			waitToBeKilled()
		}
	}
	writeInHalves := func(out io.Writer) error {
		stopIfAt(beforeFirstByte)
		if _, err := out.Write(text.Next(text.Len() / 2)); err != nil {
			return err
		}
		stopIfAt(halfWritten)
		if _, err := text.WriteTo(out); err != nil {
			return err
		}
		stopIfAt(afterLastByte)
		return nil
	}
	must(t, origin.Write(writeInHalves, false))
	stopIfAt(afterSave)
}

// waitToBeKilled tells the parent that the kill point is reached, and blocks. If the parent dies
// first, standard input closes and the child exits.
func waitToBeKilled() {
	fmt.Print(stoppedLine)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}
