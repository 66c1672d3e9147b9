package repl

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// export writes the result of an export command to its file, or shows it if it has none.
func (s *Shell) export(e Export, emit func(Result)) error {
	if e.Path == "" {
		emit(Text{Text: strings.TrimSuffix(e.Text, "\n")})
		return nil
	}
	path := expandHome(e.Path)
	if !e.Force {
		if err := checkExportOverwrite(path, e.Text); err != nil {
			return err
		}
	}
	if s.DryRun {
		emit(Note{Text: "would export to " + path})
		return nil
	}
	if err := textfile.Replace(path, textfile.Text(e.Text)); err != nil {
		return err
	}
	emit(Note{Text: "exported to " + path})
	return nil
}

// checkExportOverwrite returns an error if path is a file with content that an earlier export did
// not write. An export leaves a mark near the start of its file. A CSV file has no room for one, and
// is known by its header.
func checkExportOverwrite(path, text string) error {
	const headingBytes = 200
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // The write that follows reports a path that cannot be used.
	}
	content, _ := textfile.Read(path) // An unreadable file shows no mark, so it is protected.
	isCSV := strings.EqualFold(filepath.Ext(path), ".csv")
	switch {
	case bytes.Contains(content[:min(len(content), headingBytes)], []byte(codegen.Mark)):
		return nil
	case !isCSV:
		return fmt.Errorf("will not overwrite %s, which ecsctl did not export, unless forced", path)
	case headerLine(string(content)) != headerLine(text):
		return fmt.Errorf("will not overwrite %s, which has other columns, unless forced", path)
	}
	return nil
}

func headerLine(table string) string {
	header, _, _ := strings.Cut(table, "\n")
	return strings.TrimSuffix(header, "\r")
}
