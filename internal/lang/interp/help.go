package interp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
)

const helpWidth = 76

var topics = map[string]func() string{
	"expressions": func() string {
		return `Expressions are those of expr-lang, over entities:

  health.hp < 5 && !ai       a field of the current entity; a component tests presence
  @12  @hero  @"Main Camera" entities; follow any of them: ai.target.position.x
  ai.kind == "chase"         an enum value is a string
  health.hp ?? 0             what is absent is nil, and only true matches
  count(ai)  avg(health.hp)  also sum, min, max; in them, outer is the enclosing entity
  entities(COND)             a list, by id

` + wrap("Values: "+strings.Join(query.ValueNames(), ", ")) + "\n\n" + wrap("Functions: "+strings.Join(query.FunctionNames(), ", "))
	},
	"types": func() string {
		return `  bool  string  entity  any
  int  float                 64 bits; also int8 … int64, uint8 … uint64, float32
  int(0..100)  float(0..)    a range
  enum(a, b)
  [T]  map(T)                a list; a map with string keys
  { f: T }                   a struct
  T?                         a T, or nil
  T = E                      with a default`
	},
}

func (table commandTable) helpWords() []string {
	return append(table.names(), slices.Sorted(maps.Keys(topics))...)
}

func parseHelp(p *parser) planner {
	text := p.commands.overview()
	if !p.AtEnd() {
		word := p.Name("a command")
		if cmd := p.commands.lookup(word.Value); cmd != nil {
			text = cmd.help()
		} else if topic, ok := topics[strings.ToLower(word.Value)]; ok {
			text = topic()
		} else if users := p.commands.commandsUsing(word.Value); users != nil {
			text = strings.Join(users, "\n")
		} else if advice := names.SyntaxHint(word.Value); advice != "" {
			text = word.Value + ": " + advice
		} else {
			p.Fail(word.Span, "%w", names.Unknown("command", word.Value, p.commands.helpWords()))
		}
		for p.Peek().Kind == syntax.Word { // as in help break on
			p.Next()
		}
	}
	return withoutArguments(func(r *runner) error {
		r.emit(protocol.Text{Text: text})
		return nil
	})(p)
}

// commandsUsing returns the forms of commands that have a clause word.
func (table commandTable) commandsUsing(word string) (forms []string) {
	for _, g := range table {
		for _, cmd := range g.commands {
			for _, form := range cmd.usage {
				if slices.Contains(strings.FieldsFunc(form, func(r rune) bool { return !names.IsWordRune(r) }), strings.ToLower(word)) {
					forms = append(forms, form)
				}
			}
		}
	}
	return forms
}

func (table commandTable) overview() string {
	var b strings.Builder
	for _, g := range table {
		b.WriteString(g.title + "\n")
		for _, cmd := range g.commands {
			fmt.Fprintf(&b, "  %-11s %s\n", cmd.name, cmd.summary)
		}
	}
	return b.String() + "\nFor more: help COMMAND, help expressions, help types"
}

func (cmd *command) description() string {
	return strings.TrimSpace(strings.ToUpper(cmd.summary[:1]) + cmd.summary[1:] + ". " + cmd.details)
}

func (cmd *command) help() string {
	text := strings.Join(cmd.usage, "\n") + "\n\n" + wrap(strings.ReplaceAll(cmd.description(), "`", ""))
	if cmd.example != "" {
		text += "\n\n  " + strings.ReplaceAll(cmd.example, "\n", "\n  ")
	}
	return text
}

func wrap(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= helpWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
