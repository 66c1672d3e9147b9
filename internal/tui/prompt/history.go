package prompt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/secret"
)

const keptEntries = 1000

// History is the commands typed before, oldest first. Its file has one quoted command a line.
type History struct {
	Entries []string
	path    string
}

// HistoryPath returns the user's history file, or "" if there is to be none.
func HistoryPath() string {
	if path, ok := os.LookupEnv("ECSCTL_HISTORY"); ok {
		return path
	}
	dir := os.Getenv("XDG_STATE_HOME")
	if dir == "" && runtime.GOOS == "windows" {
		dir = os.Getenv("LocalAppData")
	}
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(dir, "ecsctl", "history")
}

// LoadHistory reads the history at path, if there is one. The History is usable even with an error.
func LoadHistory(path string) (*History, error) {
	data, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return &History{path: path}, nil
	} else if err != nil {
		return &History{}, err
	}
	h := &History{path: path}
	lines := strings.Split(string(data), "\n")
	for _, line := range lines {
		if entry, err := strconv.Unquote(line); err == nil {
			h.Entries = append(h.Entries, entry)
		}
	}
	// A file with lines that are not ours, apart from the empty last one, is left as it is.
	ours := len(h.Entries) == len(lines)-1
	h.Entries = h.Entries[max(len(h.Entries)-keptEntries, 0):]
	if ours && len(lines) > 2*keptEntries {
		return h, h.write(os.O_TRUNC, h.Entries...)
	}
	return h, nil
}

// Add records a command, without its passwords. After an error, the file is left alone.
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

func (h *History) write(mode int, entries ...string) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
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

// Search returns the newest entry before the given one that holds text, in any letter case, or -1.
func (h *History) Search(text string, before int) int {
	for i := before - 1; i >= 0; i-- {
		if strings.Contains(strings.ToLower(h.Entries[i]), strings.ToLower(text)) {
			return i
		}
	}
	return -1
}
