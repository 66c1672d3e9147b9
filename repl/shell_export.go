package repl

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// export writes a file, which may replace only one that was exported too.
func (s *Shell) export(e Export, emit func(Result)) error {
	if e.Path == "" {
		emit(Text{Text: strings.TrimSuffix(e.Text, "\n")})
		return nil
	}
	path := expandHome(e.Path)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !e.Force {
		const heading = 200
		if old, _ := textfile.Read(path); !bytes.Contains(old[:min(len(old), heading)], []byte(codegen.Mark)) {
			return fmt.Errorf("will not overwrite %s, which ecsctl did not export, unless forced", path)
		}
	}
	if s.DryRun {
		emit(Note{Text: "would export to " + path})
		return nil
	}
	err := textfile.Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, e.Text)
		return err
	})
	if err == nil {
		emit(Note{Text: "exported to " + path})
	}
	return err
}
