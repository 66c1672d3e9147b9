package inspector

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
)

// definition is a copy of a form's text, which is safe to read from another goroutine.
type definition struct {
	name     string
	resource bool
	force    bool
	fields   []fieldDefinition
}

type fieldDefinition struct {
	name         string
	typ          string
	initial      string // an expression for the default value
	originalName string
}

// command returns the define command for d. It needs the world to evaluate the default values.
func (d definition) command(ctx context.Context, conn repl.Conn) (link.Code, error) {
	if d.name == "" {
		return nil, errors.New("it needs a name")
	}
	body, err := d.body(ctx, conn)
	if err != nil {
		return nil, err
	}
	code := link.Fill("define %%", link.Name(d.name), body)
	if d.resource {
		code = link.Fill("define resource %%", link.Name(d.name), body)
	}
	if d.force {
		code = link.Fill("% force", code)
	}
	return code, nil
}

// body returns what follows the name in the command: nothing for a tag, a type for a bare value, or
// fields in braces for a struct.
func (d definition) body(ctx context.Context, conn repl.Conn) (link.Code, error) {
	if len(d.fields) == 0 {
		return nil, nil
	}
	if len(d.fields) == 1 && d.fields[0].name == "" {
		return d.fieldSpec(ctx, conn, d.fields[0])
	}

	var members []link.Code
	for i, f := range d.fields {
		if f.name == "" {
			return nil, fmt.Errorf("field %d needs a name", i+1)
		}
		spec, err := d.fieldSpec(ctx, conn, f)
		if err != nil {
			return nil, fmt.Errorf("%s: %s", names.Quote(f.name), link.Message(err))
		}
		members = append(members, link.Fill("%%", link.Name(f.name), spec))
	}
	return link.Fill(" { % }", link.List(", ", members...)), nil
}

// fieldSpec returns what follows the name of a field: its type, its default, and the source of its
// data if it was renamed.
func (d definition) fieldSpec(ctx context.Context, conn repl.Conn, f fieldDefinition) (link.Code, error) {
	if err := checkType(f.typ); err != nil {
		return nil, err
	}
	code := link.Raw(": " + f.typ)
	if f.initial != "" {
		v, err := evaluate(ctx, conn, f.initial)
		if err != nil {
			// The type comes first in the form, so its error is reported first.
			return nil, cmp.Or(typeError(ctx, conn, f.typ), err)
		}
		code = link.Fill("% = %", code, v)
	}
	if f.originalName != "" && f.originalName != f.name {
		code = link.Fill("% from %", code, link.Raw("self"+names.Member(d.name)+names.Member(f.originalName)))
	}
	return code, nil
}

// typeError returns the world's error for a type, or nil if the type is valid. It sends a define
// command as a read-only request, which the world parses and then refuses, and keeps only an error
// that lies within the type.
func typeError(ctx context.Context, conn repl.Conn, text string) error {
	const prefix = "define probe: "
	_, err := link.Read[repl.Note](ctx, conn, link.Window{}, link.Raw(prefix+text))
	if failure, ok := errors.AsType[*repl.Error](err); ok && failure.Column > len(prefix) {
		return err
	}
	return nil
}

// checkType makes sure that text has the shape of one type, so that it cannot alter the command
// around it. The world checks the rest.
func checkType(text string) error {
	if text == "" {
		return errors.New("it needs a type, such as int")
	}
	depth := 0 // of brackets
	end := 0   // the offset just after the last token
	_, err := syntax.Parse(&syntax.Source{Text: text}, func(p *syntax.Parser) {
		for t := p.Peek(); t.Kind != syntax.EOF; t = p.After(t) {
			// Outside brackets, a type has only a leading word and question marks.
			allowed := t.Is("?")
			if end == 0 {
				allowed = t.Kind == syntax.Word
			}
			switch {
			case t.Is("(") || t.Is("[") || t.Is("{"):
				depth++
			case depth > 0 && (t.Is(")") || t.Is("]") || t.Is("}")):
				depth--
			case depth == 0 && !allowed:
				p.Fail(t.Span, "unexpected %s in the type", t.Text())
			}
			end = t.To
		}
	})
	if err == nil && (depth > 0 || end < len(text)) {
		return errors.New("the type is not finished")
	}
	return err
}
