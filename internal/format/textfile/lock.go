package textfile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockTimeout is how long a writer waits for another process.
	lockTimeout = 30 * time.Second
	// lockRetryDelay is the time between two attempts to take a lock.
	lockRetryDelay = 5 * time.Millisecond
)

var errLockTimeout = fmt.Errorf("another process has been writing it for %s", lockTimeout)

// WaitForTurn waits until no other process has a turn at the file, and then holds the turn until
// release is called. A process that reads, edits and rewrites a file during its turn is not
// overtaken by another that does the same. Turns are a courtesy: [File.Rewrite] is safe without one.
func WaitForTurn(ctx context.Context, path string) (release func(), err error) {
	return waitForLock(ctx, lockPathFor(CanonicalPath(path), ".turn"))
}

// lockPathFor returns the path of a lock file beside path. The file itself cannot carry the lock,
// because every write replaces it. The name ignores case, as some file systems do.
func lockPathFor(path, extension string) string {
	dir, name := filepath.Split(path)
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	return filepath.Join(dir, fmt.Sprintf(".ecsctl-%x%s", sum[:8], extension))
}

// waitForLock calls [TryLock] until it succeeds, ctx ends, or lockTimeout has passed.
func waitForLock(ctx context.Context, lockPath string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout, errLockTimeout)
	defer cancel()
	for {
		if unlock, ok := TryLock(lockPath); ok {
			return unlock, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lockRetryDelay):
		}
	}
}

// TryLock takes an exclusive lock on a lock file, and reports false if it is held elsewhere. The
// file exists only while it is locked, or after its holder has died.
//
// Where locking is impossible, as on some network file systems, TryLock succeeds without a lock.
// The alternative would be that nothing can be saved there.
func TryLock(lockPath string) (unlock func(), ok bool) {
	for {
		lock := flock.New(lockPath, flock.SetPermissions(0o666))
		locked, err := lock.TryLock()
		switch {
		case err != nil:
			return func() { _ = os.Remove(lockPath) }, true
		case !locked:
			return nil, false
		case !wasRemoved(lock):
			return func() { removeAndUnlock(lock) }, true
		}
		_ = lock.Unlock()
	}
}

// wasRemoved reports whether the previous holder removed the lock file after this process opened
// it. A lock on such a file excludes nobody.
func wasRemoved(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	current, err := os.Stat(lock.Path())
	return errors.Is(err, fs.ErrNotExist) || (heldErr == nil && err == nil && !os.SameFile(held, current))
}

func removeAndUnlock(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	_ = lock.Unlock()
	if err != nil {
		// Windows cannot remove an open file. For that reason, it is safe to try after unlocking.
		_ = os.Remove(lock.Path())
	}
}
