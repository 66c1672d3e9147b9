package sqldb

import (
	"context"
	"errors"
	"io"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// stream imports a world file a page at a time. It is not done if the file must be read whole.
func stream(ctx context.Context, target string, content textfile.Content, how intent) (done bool, err error) {
	s, err := connect(ctx, target, how)
	if err != nil {
		return true, err
	}
	// After a failure the store is thrown away, so only the database takes anything back.
	defer func() {
		s.abort()
		err = errors.Join(err, s.close())
	}()
	into := journal.NewStore(flushing{s})
	if _, err := into.Reload(); err != nil {
		return true, err
	}
	tx := into.Begin(ctx, journal.Author{Cause: journal.ByGame}, journal.RecordOld)
	in, out := io.Pipe()
	written := make(chan error)
	go func() {
		err := content(out)
		out.CloseWithError(err)
		written <- err
	}()
	misread := journal.Catch(func() error { return errors.Join(worldfile.Stream(tx, in), tx.Seal()) })
	_ = in.Close() // it cannot fail
	switch err := <-written; {
	case s.failure != nil:
		return true, s.failure
	case err != nil && !errors.Is(err, io.ErrClosedPipe):
		return true, err
	case misread != nil:
		return false, nil
	}
	s.StoreMeta(tx.Meta)
	return true, s.Commit()
}

// flushing is a store that sends its edits before Commit, so that only the database can take them back.
type flushing struct{ *store }

// Pack implements [backend.Settler].
func (f flushing) Pack() {
	f.writeSchema()
	for _, t := range f.all() {
		t.write()
	}
	f.forgetPages()
	clear(f.renamed)
}
