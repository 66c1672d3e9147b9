package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// CheckFile returns an error for the user if path does not exist or is a directory.
func CheckFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s", path)
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a directory", path)
	}
	return err
}

// checkFileTarget is CheckFile for a name that no kind has claimed by its scheme. It refuses a
// URL as such, and not as a missing file.
func checkFileTarget(name string) error {
	if scheme, _, isURL := strings.Cut(name, "://"); isURL {
		return fmt.Errorf("ecsctl cannot open %s:// targets", scheme)
	}
	return CheckFile(name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// withExtension returns the first existing file that is name plus one of the extensions, or "".
func withExtension(name string, extensions ...string) string {
	for _, extension := range extensions {
		if exists(name + extension) {
			return name + extension
		}
	}
	return ""
}
