package repl

import (
	"bytes"
	"fmt"
	"os"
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
	if !e.Force && isUsersFile(path) {
		return fmt.Errorf("will not overwrite %s, which ecsctl did not export, unless forced", path)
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

// isUsersFile reports whether path is a file with content that an earlier export did not write.
// An export leaves a mark near the start of its file.
func isUsersFile(path string) bool {
	const headingBytes = 200
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	content, _ := textfile.Read(path) // An unreadable file shows no mark, so it is protected.
	return !bytes.Contains(content[:min(len(content), headingBytes)], []byte(codegen.Mark))
}
