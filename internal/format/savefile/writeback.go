package savefile

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// renderGameSave returns the original text of a game's save, edited to hold the current world. It
// fails unless that text loads as the same world.
func (o *origin) renderGameSave(ctx context.Context) (text textfile.Content, warnings []string, err error) {
	err = o.world.Do(ctx, func() error {
		return o.world.View(ctx, func(tx *journal.Tx) error {
			if len(tx.Meta.Systems) > 0 {
				return fmt.Errorf("it has no place for systems, so drop system %s first", names.Quote(tx.Meta.Systems[0].Name))
			}
			output, err := o.save.Write(tx)
			if err != nil {
				return err
			}
			text = output.Text
			warnings, err = o.verifyOutput(ctx, tx, output)
			return err
		})
	})
	if err != nil {
		return nil, nil, err
	}
	return text, warnings, nil
}

// verifyOutput checks that the new text loads as the world that tx sees, and returns the warnings of
// the write. The text passes with one more warning if it loads rightly only with --entities.
func (o *origin) verifyOutput(ctx context.Context, tx *journal.Tx, output gamesave.Output) ([]string, error) {
	text, err := bytesOf(output.Text)
	if err != nil {
		return nil, err
	}
	want := savedWorld{tx, o.save}
	in := &gamesave.Input{Path: o.file.Path, Text: text, Options: o.options}
	err = verify(ctx, want, in)
	if err == nil || output.Entities == nil {
		return output.Warnings, err
	}

	in.Entities = output.Entities
	if verify(ctx, want, in) != nil {
		return nil, err
	}
	warning := "the file no longer shows where its entities are; from now on, open it with " + in.Flags()
	return append(output.Warnings, warning), nil
}

// bytesOf returns content as a slice. It measures the content first, so that a large text is
// allocated only once.
func bytesOf(content textfile.Content) ([]byte, error) {
	var size byteCounter
	if err := content(&size); err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	err := content(buffer)
	return buffer.Bytes(), err
}

// byteCounter is a writer that only counts.
type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
