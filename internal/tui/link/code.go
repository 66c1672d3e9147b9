package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// Code is a command, or a part of one, in which values are kept apart from the text.
type Code []segment

// segment is some text, or else a value.
type segment struct {
	text  string
	value any
}

// Raw returns text as code. It is for text that the inspector wrote or has checked.
func Raw(text string) Code {
	if text == "" {
		return nil
	}
	return Code{{text: text}}
}

// Name returns the name of a component, field or system, quoted if it must be.
func Name(name string) Code { return Raw(names.Quote(name)) }

// Fill replaces each % in a template with an argument: [Code] as it is, and anything else as a bound value.
func Fill(template string, args ...any) (code Code) {
	for _, arg := range args {
		before, after, _ := strings.Cut(template, "%")
		code, template = append(code, Raw(before)...), after
		switch arg := arg.(type) {
		case Code:
			code = append(code, arg...)
		case int:
			code = append(code, segment{value: int64(arg)})
		default:
			code = append(code, segment{value: arg})
		}
	}
	return append(code, Raw(template)...)
}

// List joins pieces of code with a separator.
func List(separator string, items ...Code) (code Code) {
	for i, item := range items {
		if i > 0 {
			code = append(code, Raw(separator)...)
		}
		code = append(code, item...)
	}
	return code
}

// Request returns c with its values as arguments.
func (c Code) Request() repl.Request {
	var text strings.Builder
	args := map[string]any{}
	for _, p := range c {
		if p.text == "" {
			p.text = "$" + strconv.Itoa(len(args)+1)
			args[p.text] = p.value
		}
		text.WriteString(p.text)
	}
	return repl.Request{Text: text.String(), Args: args}
}

// String returns c as a user would type it.
func (c Code) String() string {
	var text strings.Builder
	for _, p := range c {
		if p.text == "" {
			p.text = Literal(p.value)
		}
		text.WriteString(p.text)
	}
	return text.String()
}

// Literal spells a value as an expression.
func Literal(v any) string {
	return schema.Format(value.Map(v, func(leaf any) any {
		if ref, ok := leaf.(schema.Ref); ok && ref.Dead {
			return schema.Ref{ID: ref.ID}
		}
		return leaf
	}))
}

// Expression returns what a user typed as code, if it is one whole expression
// and so cannot reach into the command around it. An error is a [*repl.Error].
func Expression(text string) (Code, error) {
	var e *syntax.Expr
	_, err := syntax.Parse(&syntax.Source{Line: 1, Text: text}, func(p *syntax.Parser) {
		e = p.Expr()
		if p.Peek().Kind != syntax.EOF {
			p.Fail(p.Peek().Span, "unexpected %s", cmp.Or(strings.TrimSpace(p.Peek().Text()), "line break"))
		}
	})
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		line, column, length, source := failure.Position()
		return nil, &repl.Error{Message: failure.Error(), Line: line, Column: column, Length: length, Text: source}
	}
	return Raw(e.Text()), nil
}

// Window is the rows to read: all of them if it is zero.
type Window struct{ Skip, Rows int }

// Read runs a command that changes nothing, and returns its first result of type R.
func Read[R repl.Result](ctx context.Context, conn repl.Conn, w Window, code Code) (out R, err error) {
	req := code.Request()
	req.ReadOnly, req.Background, req.Skip, req.MaxRows = true, true, w.Skip, w.Rows
	results, err := conn.Exec(ctx, req)
	if err != nil {
		return out, err
	}
	for _, result := range results {
		if out, ok := result.(R); ok {
			return out, nil
		}
	}
	return out, fmt.Errorf("%s gave no result", req.Text)
}

// Eval returns the value of an expression, which is zero if it is not a V.
func Eval[V any](ctx context.Context, conn repl.Conn, expression Code) (V, error) {
	result, err := Read[repl.Value](ctx, conn, Window{}, Fill("print %", expression))
	v, _ := result.Value.(V)
	return v, err
}

// Message returns an error without its position, for a command that the user did not type.
func Message(err error) string {
	if failure, ok := errors.AsType[*repl.Error](err); ok {
		return failure.Message
	}
	return err.Error()
}
