package repl

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/database"
	"github.com/ecsctl/ecsctl/internal/secret"
)

// writeDatabase is [Shell.write] if the world goes to a database, or is in one already.
func (s *Shell) writeDatabase(ctx context.Context, snapshot Snapshot, emit func(Result)) (done bool, err error) {
	target := expandHome(snapshot.Path)
	switch local, _ := s.Conn.(*session); {
	case target == "" && local != nil && local.durable:
		emit(Note{Text: "every change is in the database already"})
	case !database.Is(target) && (!database.Named(target) || target == s.SavePath):
		return false, nil
	case s.DryRun:
		emit(Note{Text: "would save " + secret.HideURL(target)})
	default:
		var text strings.Builder // whole, since the target may be the database that it is read from
		if err = snapshot.content(ctx)(&text); err != nil {
			return true, err
		}
		if err = database.Save(ctx, target, text.String(), snapshot.Force); err == nil {
			emit(Saved{Path: secret.HideURL(target), Version: snapshot.Version})
		}
	}
	return true, err
}

// secretTarget returns the URL with a password that st saves to, or "". The game is not sent it.
func (st *statement) secretTarget() string {
	i := slices.IndexFunc(st.uses, func(use fileUse) bool {
		return use.purpose == saves && database.IsURL(use.Path) && secret.HideURL(use.Path) != use.Path
	})
	if i < 0 {
		return ""
	}
	return st.uses[i].Path
}

// hidePasswords masks those in the line that an error quotes.
func hidePasswords(err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	line, hidden := []rune(failure.Text), secret.Hide(failure.Text)
	if failure.Message = secret.Hide(failure.Message); hidden != failure.Text {
		moved := func(at int) int {
			return utf8.RuneCountInString(secret.Hide(string(line[:min(max(at, 0), len(line))])))
		}
		from, to := moved(failure.Column-1), moved(failure.Column-1+failure.Length)
		failure.Text, failure.Column, failure.Length = hidden, from+1, to-from
	}
	return err
}
