package sqldb

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

func init() { database.Register(saveDriver{}) }

// saveDriver implements [database.Driver], so that the save command can write to a database.
type saveDriver struct{}

// Locate implements [database.Driver].
func (saveDriver) Locate(ctx context.Context, url string) (string, error) {
	c, err := newConn(url, false)
	if err == nil {
		err = c.dial(ctx)
	}
	return c.address, errors.Join(err, c.close())
}

// Import implements [database.Driver].
func (saveDriver) Import(ctx context.Context, target string, content textfile.Content, replace bool) error {
	opts := openOptions{create: true, failIfExists: !replace, replace: replace}
	isNewFile := dialectOf(target) == sqlite && database.Check(target) == nil && isMissing(target)
	if isNewFile {
		// If the folder cannot be created, importInto fails too, and SQLite reports the cause.
		if dir, err := os.MkdirTemp(filepath.Dir(target), ".ecsctl"); err == nil {
			defer os.RemoveAll(dir)
			return importViaTempFile(ctx, filepath.Join(dir, "world"), target, content, opts)
		}
	}
	return importInto(ctx, target, content, opts)
}
