package repl

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
)

// withLoadedFiles adds to req the saves that cmd loads. They are read just before the command runs,
// because an earlier command may have written them. As with save, a path starts at the current folder.
func withLoadedFiles(req Request, cmd interp.Command) (Request, error) {
	for _, use := range cmd.Files {
		if use.Purpose != interp.ForLoad {
			continue
		}
		file := expandHome(use.Path)
		text, err := textfile.Read(file)
		if err != nil {
			return req, use.Wrap(err)
		}
		source := Source{From: use.Src.File, Path: use.Path, File: file, Text: string(text)}
		req.Sources = append(slices.Clip(req.Sources), source)
	}
	return req, nil
}
