// Package statedir locates the folder in which ecsctl keeps the user's state: the prompt's history
// and the recovery files.
package statedir

import (
	"os"
	"path/filepath"
	"runtime"
)

// Path returns the path of a file or folder in the state folder, which may not exist yet.
func Path(name string) (string, error) {
	dir := os.Getenv("XDG_STATE_HOME")
	if dir == "" && runtime.GOOS == "windows" {
		dir = os.Getenv("LocalAppData")
	}
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(dir, "ecsctl", name), nil
}
