package repl

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
)

// Reload runs the script in a file as one transaction, in place of the version that this
// connection last ran. It drops the systems, breakpoints and watches that the script no longer has,
// and skips once blocks after the first run. After an error, the last version stays in force.
//
// Reload returns the files that it read or tried to read, with path first.
func (s *Shell) Reload(ctx context.Context, path string, emit func(Result)) (files []string, err error) {
	files = []string{path}
	src, err := readSource("", path)
	if err != nil {
		return files, err
	}
	req := Request{Text: src.Text, File: src.File, Script: true, Reload: true, MaxRows: s.MaxRows}
	outline, err := interp.Split(internalRequest(req), nil, readSource)
	for _, sourced := range outline.Sources {
		files = append(files, sourced.File)
	}
	if err != nil {
		return files, hidePasswords(publicError(err))
	}

	req.Sources = publicSources(outline.Sources)
	req, err = s.withoutPasswords(req, outline.Commands[0]) // A reload parses as one command.
	if err != nil {
		return files, hidePasswords(err)
	}
	results, err := s.Conn.Exec(ctx, req)
	for _, result := range results {
		emit(result)
	}
	return files, hidePasswords(err)
}
