package repl

import (
	"bufio"
	"context"
	"encoding/base64"
	"io"

	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// prepareRecording is [Shell.prepareSave] for a file that is named like a recording.
func prepareRecording(ctx context.Context, path string, snapshot Snapshot, emit func(Result)) (write func() error, err error) {
	if !snapshot.Force {
		if err := recfile.CheckOverwrite(path); err != nil {
			return nil, err
		}
	}
	content := decodeBase64(snapshotContent(ctx, snapshot))
	if !snapshot.Recording {
		const warning = "the game's ecsctl is too old to send its history, so the recording has only the present; " +
			"ecsctl record can record what comes next"
		emit(Note{Text: warning, Warning: true})
		content = recfile.FromWorld(snapshotContent(ctx, snapshot))
	}
	return func() error { return textfile.Replace(path, content) }, nil
}

// decodeBase64 returns the bytes that text encodes, as a stream.
func decodeBase64(text textfile.Content) textfile.Content {
	return func(out io.Writer) error {
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() { writer.CloseWithError(text(writer)) }()
		_, err := io.Copy(out, base64.NewDecoder(base64.StdEncoding, bufio.NewReader(reader)))
		return err
	}
}
