package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/target/recovery"
	"github.com/ecsctl/ecsctl/repl"
)

// A guardedTarget is the target of an interactive session, whose unsaved edits are kept in a
// recovery file.
type guardedTarget struct {
	*target.Target
	// autosaver is nil if there are no edits to keep, as in a game or a read-only session.
	autosaver *recovery.Autosaver
	// restored is set if the world starts with the unsaved edits of an earlier session.
	restored bool
}

// openGuarded opens a target. If an earlier session left unsaved edits, it first offers them.
func openGuarded(cmd *cobra.Command, name string, readOnly bool) (*guardedTarget, error) {
	var chosen *recovery.File
	var err error
	if readOnly || !hasTerminal(cmd) {
		mentionRecoveryFiles(cmd, name)
	} else if chosen, err = offerRecoveryFiles(cmd, name); err != nil {
		return nil, err
	}

	path := name
	if chosen != nil {
		path = chosen.Path
	}
	t, err := target.Open(cmd.Context(), path)
	if err != nil {
		return nil, err
	}

	g := &guardedTarget{Target: t, restored: chosen != nil && chosen.CanReplaceOriginal()}
	if chosen != nil && !g.restored {
		t.AddNote(cmd.Context(), repl.Note{Warning: true, Text: fmt.Sprintf(
			"a bare save writes the recovery file, not %s; keep this world with save FILE, and compare with: ecsctl diff %[1]s %s",
			name, chosen.Path)})
	}
	switch {
	case g.restored:
		if g.autosaver, err = t.Restore(*chosen, name); err != nil {
			t.Close()
			return nil, err
		}
	case !readOnly:
		if g.autosaver, err = t.Autosave(); err != nil {
			cmd.PrintErrln("warning: unsaved edits will not survive a crash:", err)
		}
	}
	return g, nil
}

// run calls session, and closes the target. It keeps the unsaved edits unless the user has left on
// purpose, which session reports.
func (g *guardedTarget) run(cmd *cobra.Command, session func() (leftOnPurpose bool, err error)) error {
	var leftOnPurpose bool
	defer func() { // This also runs during a panic.
		g.Close()
		switch {
		case g.autosaver == nil:
		case leftOnPurpose && !wasSignalled():
			g.autosaver.Discard()
		default:
			g.keepEdits(cmd)
		}
	}()
	leftOnPurpose, err := session()
	return err
}

func (g *guardedTarget) keepEdits(cmd *cobra.Command) {
	switch path, err := g.autosaver.Keep(); {
	case err != nil:
		cmd.PrintErrln("warning: the latest unsaved edits could not be kept:", err)
	case path != "":
		cmd.PrintErrf("the unsaved edits are kept; open %s again to restore them\n", g.SavePath)
	}
}

func describeRecoveryFile(name string, file recovery.File) string {
	return fmt.Sprintf("%s has unsaved edits from %s, kept in %s", name, file.Time.Format(time.DateTime), file.Path)
}

// mentionRecoveryFiles prints a note for each set of unsaved edits that the target has.
func mentionRecoveryFiles(cmd *cobra.Command, name string) {
	for _, file := range recovery.Find(name) {
		cmd.PrintErrf("note: %s; to restore or discard them: ecsctl %s\n", describeRecoveryFile(name, file), name)
	}
}

// offerRecoveryFiles asks what to do with each set of unsaved edits that the target has. It returns
// the recovery file to open, or nil.
func offerRecoveryFiles(cmd *cobra.Command, name string) (*recovery.File, error) {
	for _, file := range recovery.Find(name) {
		cmd.PrintErrln(describeRecoveryFile(name, file))
		accept := "restore"
		if !file.CanReplaceOriginal() {
			reason := name + " has changed since"
			if !file.IsInOriginalFormat() {
				reason = "the format of " + name + " cannot hold them"
			}
			cmd.PrintErrln(reason + ", so they open as a file of their own")
			accept = "open"
		}
		switch answer, err := choose(cmd, accept, "discard", "keep for later"); {
		case err != nil:
			return nil, err
		case answer == accept:
			return &file, nil
		case answer == "discard":
			if err := file.Discard(); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

// choose asks until the user types the start of one of the answers, and returns that answer.
func choose(cmd *cobra.Command, answers ...string) (string, error) {
	labels := make([]string, len(answers))
	for i, answer := range answers {
		labels[i] = "[" + answer[:1] + "]" + answer[1:]
	}
	for {
		cmd.PrintErr(strings.Join(labels, ", "), "? ")
		line, err := readUnlessCancelled(cmd.Context(), func() (string, error) { return readLine(cmd.InOrStdin()) })
		if err != nil {
			return "", err
		}
		typed := strings.ToLower(strings.TrimSpace(line))
		for _, answer := range answers {
			if typed != "" && strings.HasPrefix(answer, typed) {
				return answer, nil
			}
		}
	}
}

// readLine reads one line without a buffer, so that any keys typed after it reach the screen.
func readLine(in io.Reader) (string, error) {
	var line []byte
	var next [1]byte
	for next[0] != '\n' {
		if _, err := io.ReadFull(in, next[:]); err != nil {
			return "", errInterrupted
		}
		line = append(line, next[0])
	}
	return string(line), nil
}
