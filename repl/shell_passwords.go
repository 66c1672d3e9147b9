package repl

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/secret"
)

// secretTarget returns the target of st, if that is a save to a URL with a password.
func secretTarget(st interp.Command) (interp.FileUse, bool) {
	for _, use := range st.Files {
		if use.Purpose == interp.ForSave && secret.HideURL(use.Path) != use.Path {
			return use, true
		}
	}
	return interp.FileUse{}, false
}

// withoutPasswords returns the request for st as a game may see it.
func (s *Shell) withoutPasswords(req Request, st interp.Command) (_ Request, err error) {
	if use, ok := secretTarget(st); ok {
		req.Text = strings.Replace(req.Text, use.Text(), strconv.Quote(secret.HideURL(use.Path)), 1)
	}
	if s.local() {
		return req, nil
	}
	req.Text, err = censor(req.File, max(req.Line, 1), req.Text)
	for i := 0; i < len(req.Sources) && err == nil; i++ {
		src := &req.Sources[i]
		src.Text, err = censor(src.File, 1, src.Text)
	}
	return req, err
}

// censor masks the passwords in lines that are comments. It refuses any other, since a mask would change what the command does.
func censor(file string, first int, text string) (string, error) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		found, start := secret.Find(line), strings.TrimSpace(line)
		switch {
		case found == nil:
		case strings.HasPrefix(start, "//") || strings.HasPrefix(start, "#"):
			lines[i] = secret.Hide(line)
		default:
			from, to := found[0][0], found[0][1]
			return "", &Error{
				Message: "this would send the game a database password; write the URL out after save, or put the password in PGPASSWORD",
				File:    file, Line: first + i, Column: utf8.RuneCountInString(line[:from]) + 1, Length: utf8.RuneCountInString(line[from:to]), Text: line,
			}
		}
	}
	return strings.Join(lines, "\n"), nil
}

// hidePasswords masks those in the line that an error quotes.
func hidePasswords(err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	line, hidden := []rune(failure.Text), secret.Hide(failure.Text)
	failure.Message = secret.Hide(failure.Message)
	if hidden != failure.Text {
		moved := func(at int) int {
			return utf8.RuneCountInString(secret.Hide(string(line[:min(max(at, 0), len(line))])))
		}
		from, to := moved(failure.Column-1), moved(failure.Column-1+failure.Length)
		failure.Text, failure.Column, failure.Length = hidden, from+1, to-from
	}
	return err
}
