package repl

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/secret"
)

// This file keeps database passwords away from the game, and out of error messages.

// secretTarget returns the target of cmd, if cmd saves to a URL that has a password.
func secretTarget(cmd interp.Command) (interp.FileUse, bool) {
	for _, use := range cmd.Files {
		if use.Purpose == interp.ForSave && secret.HideURL(use.Path) != use.Path {
			return use, true
		}
	}
	return interp.FileUse{}, false
}

// withoutPasswords returns the request for cmd in a form that a game may see.
func (s *Shell) withoutPasswords(req Request, cmd interp.Command) (Request, error) {
	if use, ok := secretTarget(cmd); ok {
		req.Text = strings.Replace(req.Text, use.Text(), strconv.Quote(secret.HideURL(use.Path)), 1)
	}
	if s.isLocal() {
		return req, nil
	}

	var err error
	req.Text, err = maskComments(req.File, max(req.Line, 1), req.Text)
	if err != nil {
		return Request{}, err
	}
	for i, src := range req.Sources {
		req.Sources[i].Text, err = maskComments(src.File, 1, src.Text)
		if err != nil {
			return Request{}, err
		}
	}
	return req, nil
}

// maskComments masks the passwords in lines that are comments. A password in any other line is an
// error, because a mask would change what the command does.
func maskComments(file string, firstLine int, text string) (string, error) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		passwords := secret.Find(line)
		if passwords == nil {
			continue
		}
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "//") || strings.HasPrefix(trimmed, "#") {
			lines[i] = secret.Hide(line)
			continue
		}
		from, to := passwords[0][0], passwords[0][1]
		return "", &Error{
			Message: "this would send the game a database password; write the URL out after save, or put the password in PGPASSWORD",
			File:    file,
			Line:    firstLine + i,
			Column:  utf8.RuneCountInString(line[:from]) + 1,
			Length:  utf8.RuneCountInString(line[from:to]),
			Text:    line,
		}
	}
	return strings.Join(lines, "\n"), nil
}

// hidePasswords masks the passwords in an [Error]'s message and quoted line, and moves its
// position to match. It changes err in place, and returns it.
func hidePasswords(err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	failure.Message = secret.Hide(failure.Message)
	hidden := secret.Hide(failure.Text)
	if hidden == failure.Text {
		return err
	}
	from := maskedOffset(failure.Text, failure.Column-1)
	to := maskedOffset(failure.Text, failure.Column-1+failure.Length)
	failure.Text = hidden
	failure.Column = from + 1
	failure.Length = to - from
	return err
}

// maskedOffset returns where a character offset in line ends up once the passwords are masked.
func maskedOffset(line string, offset int) int {
	runes := []rune(line)
	offset = min(max(offset, 0), len(runes))
	return utf8.RuneCountInString(secret.Hide(string(runes[:offset])))
}
