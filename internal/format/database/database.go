// Package database tells a database from a world file, and lets the interpreter save to one without linking a driver.
package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/secret"
)

// ErrExists is the error of saving, without force, to a database that holds a world.
var ErrExists = errors.New("this database holds a world already")

// IsURL reports whether target is that of a PostgreSQL database.
func IsURL(target string) bool {
	scheme, _, ok := strings.Cut(strings.ToLower(target), "://")
	return ok && (scheme == "postgres" || scheme == "postgresql")
}

var anyURL = regexp.MustCompile(`^[a-zA-Z][\w+.:-]+://`)

// Check refuses a target that is meant for a server, in a form that would be taken for the name of a file.
func Check(target string) error {
	shown := secret.HideURL(target)
	if IsURL(target) || (shown == target && !anyURL.MatchString(target)) {
		return nil
	}
	return fmt.Errorf("%s is neither a file nor a URL of the form postgres://USER@HOST:PORT/DATABASE", shown)
}

// Is reports whether target is a database: by its URL, or else by the content of the file.
func Is(target string) bool {
	const magic = "SQLite format 3\x00"
	if IsURL(target) {
		return true
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() { // reading a pipe would use it up
		return false
	}
	f, err := os.Open(target)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == magic
}

// Named reports whether a file's name asks for a SQLite database.
func Named(path string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(path)))
}

// Save stores a world file in a database. Replacing a world, or a file of another kind, needs force.
func Save(ctx context.Context, target string, content textfile.Content, force bool) error {
	if driver == nil {
		return fmt.Errorf("%s is a database, and this program does not link world/sqldb", secret.HideURL(target))
	}
	if info, err := os.Stat(target); err == nil && info.Size() > 0 && !Is(target) {
		if !force || !info.Mode().IsRegular() {
			return fmt.Errorf("will not overwrite %s, which is not a SQLite database, unless forced", target)
		}
		return replaceFile(ctx, target, content, info.Mode())
	}
	err := driver.Import(ctx, target, content, force)
	if errors.Is(err, ErrExists) {
		return fmt.Errorf("will not overwrite the world in %s unless forced", secret.HideURL(target))
	}
	return err
}

// replaceFile puts a complete database in the place of a file.
func replaceFile(ctx context.Context, path string, content textfile.Content, mode os.FileMode) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".ecsctl")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fresh := filepath.Join(dir, filepath.Base(path))
	if err = driver.Import(ctx, fresh, content, false); err == nil {
		err = os.Chmod(fresh, mode)
	}
	if err != nil {
		return err
	}
	return os.Rename(fresh, path)
}
