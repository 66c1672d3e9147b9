package prompt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/statedir"
)

// maxHistoryEntries is how many commands are loaded from the history file. The file is trimmed to
// this length once it has grown to twice as many.
const maxHistoryEntries = 1000

// History holds the commands that the user has entered. Its file has one quoted command on each line.
type History struct {
	// Entries lists the commands, oldest first.
	Entries []string
	// path is the history file, or "" if the history is kept only in memory.
	path string
}

// HistoryPath returns the path of the user's history file, or "" if no file should be kept.
func HistoryPath() string {
	if path, ok := os.LookupEnv("ECSCTL_HISTORY"); ok {
		return path
	}
	path, _ := statedir.Path("history") // Without a state folder, the path is empty.
	return path
}

// LoadHistory reads the history file at path, if it exists. After an error, it still returns a
// usable History, which is kept only in memory.
func LoadHistory(path string) (*History, error) {
	data, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return &History{path: path}, nil
	}
	if err != nil {
		return &History{}, err
	}

	h := &History{path: path}
	lines := strings.Split(string(data), "\n")
	for _, line := range lines {
		if entry, err := strconv.Unquote(line); err == nil {
			h.Entries = append(h.Entries, entry)
		}
	}

	// A file with lines in another format may belong to another program, so it is never trimmed.
	// The last line is always empty.
	allLinesParsed := len(h.Entries) == len(lines)-1
	h.Entries = h.Entries[max(len(h.Entries)-maxHistoryEntries, 0):]
	if allLinesParsed && len(lines) > 2*maxHistoryEntries {
		return h, h.write(os.O_TRUNC, h.Entries...)
	}
	return h, nil
}

// Add records a command with its passwords hidden, unless it repeats the previous command. After a
// write fails, the history is kept only in memory.
func (h *History) Add(entry string) error {
	entry = secret.Hide(entry)
	if n := len(h.Entries); n > 0 && h.Entries[n-1] == entry {
		return nil
	}
	h.Entries = append(h.Entries, entry)
	if h.path == "" {
		return nil
	}
	err := h.write(os.O_APPEND, entry)
	if err != nil {
		h.path = ""
	}
	return err
}

// write stores entries in the history file, and makes the file private to the user. The mode is
// os.O_APPEND or os.O_TRUNC.
func (h *History) write(mode int, entries ...string) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	if isOpenToOthers(f) {
		if err := f.Chmod(0o600); err != nil {
			return errors.Join(err, f.Close())
		}
	}

	var text strings.Builder
	for _, entry := range entries {
		text.WriteString(strconv.Quote(entry) + "\n")
	}
	_, err = f.WriteString(text.String())
	return errors.Join(err, f.Close())
}

// isOpenToOthers reports whether f is a regular file to which other users have any access.
func isOpenToOthers(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0
}

// Search returns the index of the newest entry that contains text, ignoring case, among those with
// an index less than before. It returns -1 if there is none.
func (h *History) Search(text string, before int) int {
	for i := before - 1; i >= 0; i-- {
		if strings.Contains(strings.ToLower(h.Entries[i]), strings.ToLower(text)) {
			return i
		}
	}
	return -1
}
