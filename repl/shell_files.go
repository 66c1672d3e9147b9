package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

func readSource(from, path string) (Source, error) {
	file := expandHome(path)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(from), path)
	}
	text, err := textfile.Read(file)
	return Source{from, path, file, plainLines(string(text))}, err
}

func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// reading returns a parser's state that adds the files it sources to a list.
func reading(inside []string, sources *[]Source) *parseState {
	return &parseState{readsFiles: true, files: slices.Clone(inside), open: func(from, path string) (Source, error) {
		src, err := readSource(from, path)
		if !slices.Contains(*sources, src) {
			*sources = append(*sources, src)
		}
		return src, err
	}}
}

// permit refuses to touch a file unless st names it, since the other end may not be honest.
func (s *Shell) permit(st *statement, purpose purpose, path string, force bool) error {
	computed := false
	for _, use := range st.uses {
		if use.purpose == purpose && use.force == force {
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
