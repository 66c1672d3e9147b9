package interp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
)

// helpWidth is the width at which help text wraps.
const helpWidth = 76

// helpTopics holds the pages of help that are not about one command.
var helpTopics = map[string]func() string{
	"expressions": expressionsHelp,
	"types":       typesHelp,
}

func expressionsHelp() string {
	const examples = `Expressions are those of expr-lang, over entities:

  health.hp < 5 && !ai       a field of the current entity; a component tests presence
  @12  @hero  @"Main Camera" entities; follow any of them: ai.target.position.x
  ai.kind == "chase"         an enum value is a string
  health.hp ?? 0             what is absent is nil, and only true matches
  count(ai)  avg(health.hp)  also sum, min, max; in them, outer is the enclosing entity
  sum(health.hp where ai)    over the entities that match
  position + velocity * dt   a struct of numbers is a vector
  entities(COND)             a list, by id`

	values := wrapHelp("Values: " + strings.Join(query.ValueNames(), ", "))
	functions := wrapHelp("Functions: " + strings.Join(query.FunctionNames(), ", "))
	return examples + "\n\n" + values + "\n\n" + functions + "\n\nFor a signature and an example: help FUNCTION"
}

func typesHelp() string {
	return `  bool  string  entity  any
  int  float                 64 bits; also int8 … int64, uint8 … uint64, float32
  int(0..100)  float(0..)    a range
  enum(a, b)
  [T]  map(T)                a list; a map with string keys
  { f: T }                   a struct
  T?                         a T, or nil
  T = E                      with a default`
}

// helpWords returns the commands and topics that help has a page for.
func (table commandTable) helpWords() []string {
	return append(table.names(), slices.Sorted(maps.Keys(helpTopics))...)
}

func parseHelp(p *parser) checker {
	text := p.commands.overview()
	if !p.AtEnd() {
		word := p.Name("a command")
		text = p.commands.helpFor(word.Value)
		if text == "" {
			p.Fail(word.Span, "%w", names.Unknown("command", word.Value, p.commands.helpWords()))
		}
		// Further words are ignored, so "help break on" is the same as "help break".
		for p.Peek().Kind == syntax.Word {
			p.Next()
		}
	}
	return withoutArguments(func(r *runner) error {
		r.emit(message.Text{Text: text})
		return nil
	})(p)
}

// helpFor returns the help for a command, a topic, a clause word or a word of another language. It
// returns "" if there is none.
func (table commandTable) helpFor(word string) string {
	function := functionHelp(word)
	if cmd := table.lookup(word); cmd != nil {
		return strings.TrimSpace(cmd.help() + "\n\n" + function)
	}
	if function != "" {
		return function
	}
	if topic, ok := helpTopics[strings.ToLower(word)]; ok {
		return topic()
	}
	if usages := table.usagesWith(word); usages != nil {
		return strings.Join(usages, "\n")
	}
	if hint := names.SyntaxHint(word); hint != "" {
		return word + ": " + hint
	}
	return ""
}

// usagesWith returns the usage lines, of all commands, that contain a word such as "limit".
func (table commandTable) usagesWith(word string) []string {
	isSeparator := func(r rune) bool { return !names.IsWordRune(r) }
	var usages []string
	for _, g := range table {
		for _, cmd := range g.commands {
			for _, usage := range cmd.usage {
				if slices.Contains(strings.FieldsFunc(usage, isSeparator), strings.ToLower(word)) {
					usages = append(usages, usage)
				}
			}
		}
	}
	return usages
}

// overview returns the list of all commands, with a summary of each.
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

// description returns the summary and the details of cmd as one paragraph of Markdown.
func (cmd *command) description() string {
	summary := strings.ToUpper(cmd.summary[:1]) + cmd.summary[1:]
	return strings.TrimSpace(summary + ". " + cmd.details)
}

// help returns the usage, description and example of cmd as plain text.
func (cmd *command) help() string {
	description := strings.ReplaceAll(cmd.description(), "`", "")
	text := strings.Join(cmd.usage, "\n") + "\n\n" + wrapHelp(description)
	if cmd.example != "" {
		text += "\n\n  " + strings.ReplaceAll(cmd.example, "\n", "\n  ")
	}
	return text
}

// wrapHelp breaks a paragraph into lines of at most helpWidth bytes.
func wrapHelp(text string) string {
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
