package link

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// Code is a command, or a part of one, in which values are kept apart from the text. A value
// therefore needs no quoting, and cannot change the meaning of the command.
type Code []segment

// segment is literal command text or, if text is empty, a value to bind.
type segment struct {
	text  string
	value any
}

// Raw returns text as code, without escaping it. Use it only for text that the inspector wrote
// itself or has checked.
func Raw(text string) Code {
	if text == "" {
		return nil
	}
	return Code{{text: text}}
}

// Name returns the name of a component, field or system, quoted if it must be.
func Name(name string) Code { return Raw(names.Quote(name)) }

// Fill replaces each % in template with the next argument. A [Code] argument is inserted as it is,
// and any other argument becomes a bound value.
func Fill(template string, args ...any) (code Code) {
	for _, arg := range args {
		before, after, _ := strings.Cut(template, "%")
		code = append(code, Raw(before)...)
		template = after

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

// Request returns a request that runs c, with its values bound as the arguments $1, $2 and so on.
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

// Literal formats a value as an expression that evaluates to it. A reference to a dead entity is
// written as its id alone.
func Literal(v any) string {
	return schema.Format(value.Map(v, func(leaf any) any {
		if ref, ok := leaf.(schema.Ref); ok && ref.Dead {
			return schema.Ref{ID: ref.ID}
		}
		return leaf
	}))
}

// Expression returns text that a user typed as code. The text must be exactly one expression, so
// that it cannot alter the command around it. An error is a [*repl.Error].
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
