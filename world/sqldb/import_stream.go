package sqldb

import (
	"context"
	"errors"
	"io"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// importStreaming imports a world file a page at a time. If the file cannot be parsed that way,
// importStreaming changes nothing and returns done == false. The caller must then read the file
// whole, which also gives the best errors.
func importStreaming(ctx context.Context, target string, content textfile.Content, opts openOptions) (done bool, err error) {
	s, err := openStore(ctx, target, opts)
	if err != nil {
		return true, err
	}
	// The store is discarded afterwards, so a failure needs to be rolled back only in the database.
	defer func() {
		s.rollbackTx()
		err = errors.Join(err, s.close())
	}()
	journaled := journal.NewStore(flushingStore{s})
	if _, err := journaled.Reload(); err != nil {
		return true, err
	}
	tx := journaled.Begin(ctx, journal.Author{Cause: journal.ByGame}, journal.RecordOld)

	reader, writer := io.Pipe()
	contentDone := make(chan error)
	go func() {
		err := content(writer)
		writer.CloseWithError(err)
		contentDone <- err
	}()
	parseErr := journal.Catch(func() error { return errors.Join(worldfile.Stream(tx, reader), tx.Seal()) })
	_ = reader.Close() // Closing a pipe cannot fail.
	contentErr := <-contentDone

	switch {
	case s.failure != nil:
		return true, s.failure
	case contentErr != nil && !errors.Is(contentErr, io.ErrClosedPipe):
		return true, contentErr
	case parseErr != nil:
		return false, nil
	}
	s.StoreMeta(tx.Meta)
	return true, s.Commit()
}

// flushingStore is a store that sends its edits before Commit, to bound its memory. It cannot
// roll those edits back in memory.
type flushingStore struct{ *store }

// Pack implements [backend.Packer]. It writes the buffered edits and frees their pages.
func (s flushingStore) Pack() {
	s.writeSchema()
	for _, t := range s.allTables() {
		t.writeEdits()
	}
	s.clearCaches()
	clear(s.pendingNames)
}
