// Package database tells a database from a world file, and lets the interpreter save to a database
// without linking a SQL driver. Package sqldb supplies the driver through [Register].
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

// ErrExists is returned by an unforced save to a database that already holds a world.
var ErrExists = errors.New("this database holds a world already")

// IsURL reports whether target is the URL of a PostgreSQL database.
func IsURL(target string) bool {
	scheme, _, ok := strings.Cut(strings.ToLower(target), "://")
	return ok && (scheme == "postgres" || scheme == "postgresql")
}

var anyURL = regexp.MustCompile(`^[a-zA-Z][\w+.:-]+://`)

// Check returns an error if target looks like the address of a server but is not a PostgreSQL URL.
// Such a target would otherwise be taken for a file name.
func Check(target string) error {
	shown := secret.HideURL(target)
	looksLikeServer := shown != target || anyURL.MatchString(target)
	if IsURL(target) || !looksLikeServer {
		return nil
	}
	return fmt.Errorf("%s is neither a file nor a URL of the form postgres://USER@HOST:PORT/DATABASE", shown)
}

// Is reports whether target is a PostgreSQL URL or an existing SQLite file.
func Is(target string) bool {
	const magic = "SQLite format 3\x00"
	if IsURL(target) {
		return true
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() { // Reading a pipe would consume its data.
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

// Named reports whether path has the extension of a SQLite database.
func Named(path string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(path)))
}

// Save stores content, the text of a world file, in the database at target. It needs force to
// replace a stored world, or a file that is not a database.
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

// replaceFile builds a SQLite database in a temporary directory, and then renames it over path.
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
