package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// readSource reads the script that "source path" means in the file from.
// The result names the file even if reading it fails.
func readSource(from, path string) (message.Source, error) {
	file := expandHome(path)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(from), path)
	}
	text, err := textfile.Read(file)
	return message.Source{From: from, Path: path, File: file, Text: normalizeNewlines(string(text))}, err
}

// normalizeNewlines replaces each CRLF or CR with LF.
func normalizeNewlines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// checkFileAccess refuses a file that a result asks for, unless cmd named that file, because the
// game may not be honest. A name that cmd computes cannot be checked, so one that comes from
// another process must stay inside the current folder.
func (s *Shell) checkFileAccess(cmd interp.Command, purpose interp.Purpose, path string, force bool) error {
	computed := false
	for _, use := range cmd.Files {
		if use.Purpose != purpose || use.Force != force {
			continue
		}
		if use.Expr != nil {
			computed = true
		} else if use.Path == path {
			return nil
		}
	}
	switch {
	case !computed:
		return fmt.Errorf("the game named the file %q, which this command does not", path)
	case !s.isLocal() && !filepath.IsLocal(expandHome(path)):
		return fmt.Errorf("%q is outside this folder, so its name must be written out and not computed", path)
	}
	return nil
}

// expandHome replaces a leading ~/ with the home directory, if there is one.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
