package link

import (
	"context"
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/repl"
)

// Window selects the rows of a result to read. The zero Window reads them all.
type Window struct {
	Skip int // rows to pass over
	Rows int // the most rows to return, or 0 for no limit
}

// Read runs a read-only command in the background, and returns its first result of type R.
func Read[R repl.Result](ctx context.Context, conn repl.Conn, w Window, code Code) (R, error) {
	return read[R](ctx, conn, w, code, false)
}

// Scan is like [Read], for a command that goes through all the entities. In a [Feed], the command
// may run on a mirror, and the entities in its result may then lack their names.
func Scan[R repl.Result](ctx context.Context, conn repl.Conn, w Window, code Code) (R, error) {
	return read[R](ctx, conn, w, code, true)
}

func read[R repl.Result](ctx context.Context, conn repl.Conn, w Window, code Code, mirror bool) (zero R, err error) {
	req := code.Request()
	command := repl.Read{Text: req.Text, Args: req.Args, Skip: w.Skip, MaxRows: w.Rows, Mirror: mirror}

	var results []repl.Result
	if inFeed, ok := conn.(jobConn); ok {
		results, err = inFeed.job.answer(command)
	} else {
		results, err = conn.Exec(ctx, requestOf(command))
	}
	if err != nil {
		return zero, err
	}
	for _, result := range results {
		if wanted, ok := result.(R); ok {
			return wanted, nil
		}
	}
	return zero, fmt.Errorf("%s gave no result", req.Text)
}

// Eval returns the value of an expression, or the zero V if the value has another type.
func Eval[V any](ctx context.Context, conn repl.Conn, expression Code) (V, error) {
	result, err := Read[repl.Value](ctx, conn, Window{}, Fill("print %", expression))
	v, _ := result.Value.(V)
	return v, err
}

// Message returns the text of an error without its position. A position means nothing to the user
// when the inspector wrote the command.
func Message(err error) string {
	if failure, ok := errors.AsType[*repl.Error](err); ok {
		return failure.Message
	}
	return err.Error()
}
