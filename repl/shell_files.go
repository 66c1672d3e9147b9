package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
)

func readSource(from, path string) (Source, error) {
	file := expandHome(path)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(from), path)
	}
	text, err := textfile.Read(file)
	return Source{From: from, Path: path, File: file, Text: plainLines(string(text))}, err
}

func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// permit refuses to touch a file unless st names it, since the other end may not be honest.
func (s *Shell) permit(st interp.Command, purpose interp.Purpose, path string, force bool) error {
	computed := false
	for _, use := range st.Files {
		if use.Purpose == purpose && use.Force == force {
			if use.Expr == nil && use.Path == path {
				return nil
			}
			computed = computed || use.Expr != nil
		}
	}
	switch {
	case !computed:
		return fmt.Errorf("the game named the file %q, which this command does not", path)
	case !s.local() && !filepath.IsLocal(expandHome(path)):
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
