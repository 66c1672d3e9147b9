package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/recording"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// recordingKind is a recording, which this process replays.
var recordingKind = kind{
	forms:     []Form{{"bug" + recfile.Extension, "a recording"}},
	recognize: recognizeRecording,
	open:      openRecording,
	suggest:   func(name string) string { return withExtension(name, recfile.Extension) },
	profiles:  []profile{{"[Recording](recordings.md)", recording.Capabilities()}},
}

func recognizeRecording(_ context.Context, name string) match {
	if recfile.IsRecording(name) {
		return matchContent
	}
	return matchIf(recfile.HasExtension(name) && !startsAsJSON(name), matchExtension)
}

// startsAsJSON reports whether a file begins with a brace. An older ecsctl saves a world file under
// any name, even that of a recording.
func startsAsJSON(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var first [1]byte
	_, err = file.ReadAt(first[:], 0)
	return err == nil && first[0] == '{'
}

func openRecording(ctx context.Context, path string) (*Target, error) {
	if err := checkFileTarget(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	session, err := recording.Open(ctx, file)
	if err != nil {
		return nil, recordingError(path, err)
	}
	driver, err := engine.Open(ctx, session)
	if err != nil {
		return nil, recordingError(path, err)
	}

	t := newLocal(path, (*world.World)(driver.World()))
	t.source = recordingSource{localSource{t.world}}
	t.onClose(func() { _ = driver.Close() }) // The file was only read.
	if err := driver.SeekEnd(ctx); err != nil {
		t.Close()
		return nil, recordingError(path, err)
	}
	for _, warning := range session.Warnings() {
		t.AddNote(ctx, repl.Note{Text: path + ": " + warning, Warning: true})
	}
	return t, nil
}

// recordingError names the file in an error. It reports damage by itself, where the driver would
// speak of a lost connection to a game.
func recordingError(path string, err error) error {
	if damage, ok := errors.AsType[recfile.DamageError](err); ok {
		err = damage
	}
	return fmt.Errorf("%s: %w", path, err)
}

// recordingSource is the source of a recording.
type recordingSource struct{ localSource }

func (recordingSource) follow(context.Context, io.Writer) (Feed, error) {
	return nil, errors.New("a recording has no more changes to come; the changes command lists those that it has")
}
