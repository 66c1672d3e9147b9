package repl

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
)

// Reload runs the script in a file as one transaction, in place of the version
// that this connection last ran: systems, breakpoints and watches that it no longer
// has are dropped, and once blocks are skipped. After an error the last version
// stays in force. It returns the files that it read or tried to, path first.
func (s *Shell) Reload(ctx context.Context, path string, emit func(Result)) (files []string, err error) {
	src, err := readSource("", path)
	req := Request{Text: src.Text, File: src.File, Script: true, Reload: true, MaxRows: s.MaxRows}
	var script interp.Outline
	if err == nil {
		script, err = interp.Split(req, nil, readSource)
		req.Sources = script.Sources
	}
	files = []string{path}
	for _, sourced := range req.Sources {
		files = append(files, sourced.File)
	}
	if err == nil {
		req, err = s.withoutPasswords(req, script.Commands[0])
	}
	if err != nil {
		return files, hidePasswords(interp.ClientError(err))
	}
	results, err := s.Conn.Exec(ctx, req)
	for _, result := range results {
		emit(result)
	}
	return files, hidePasswords(err)
}
