package interp

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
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
var helpTopics = map[string]func(commandTable) string{
	"commands":    commandTable.summaries,
	"expressions": func(commandTable) string { return expressionsHelp() },
	"types":       func(commandTable) string { return typesHelp },
}

// firstSteps opens the help that a newcomer sees. With the list of commands, it must fit in the
// inspector's Log at 80x24.
const firstSteps = `Type components to see what your entities hold. Then try lines like these:
  find health.hp < 5          list the entities that match
  show @player                show an entity, by its name or as @12
  set @player.health.hp = 10  change a field; undo takes it back
  step                        run one system, and show what it changed
  why @player.health.hp       show who changed a value`

func expressionsHelp() string {
	const examples = `An expression computes a value. In a query, it is computed for each entity
in turn, which is called self. The syntax is that of expr-lang.

  health.hp < 5              a field of the entity's health component
  health && !ai              whether the entity has a component
  @12  @hero  @"Main Camera" an entity, by its id or its name
  ai.target.position.x       a field of the entity that ai.target refers to
  ai.kind == "chase"         an enum value is a string
  health.hp ?? 0             a missing value is nil, and ?? replaces nil
  count(ai)  avg(health.hp)  a total over all entities; also sum, min, max
  sum(health.hp where ai)    a total over the entities that match
  position + velocity * dt   a struct of numbers is a vector
  entities(health.hp < 5)    a list of the entities that match, by id

A condition matches only if it is true, so nil never matches. Inside a
total, self is the entity being counted, and outer is the query's entity.`

	values := wrapHelp("Values: " + strings.Join(query.ValueNames(), ", "))
	functions := wrapHelp("Functions: " + strings.Join(query.FunctionNames(), ", "))
	return examples + "\n\n" + values + "\n\n" + functions + "\n\nTo see how a function is used, type help and its name, as in help clamp."
}

const typesHelp = `Each field has a type, as in define health { hp: int(0..100) = 10 }.

  bool  string               true or false; text
  int  float                 numbers of 64 bits
  int8 … int64               smaller numbers; also uint8 … uint64, float32
  int(0..100)  float(0..)    a number within a range
  entity                     a reference to an entity
  enum(wander, chase)        one of a list of names
  [int]                      a list
  map(int)                   a map whose keys are strings
  { x: float, y: float }     a struct
  any                        a value of any type
  entity?                    a ? after any type also allows nil
  int = 10                   an = after any type gives the default value`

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
			p.Fail(word.Span, "%w", withHelpPointer(names.Commands.Unknown(word.Value, p.commands.helpWords())))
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
		return topic(table)
	}
	if usages := table.usagesWith(word); usages != nil {
		return strings.Join(usages, "\n")
	}
	if hint := cmp.Or(names.Commands.Hint(word), names.Functions.Hint(word), names.Types.Hint(word), names.SyntaxHint(word)); hint != "" {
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

// overview returns the first steps, and the names of all the commands.
func (table commandTable) overview() string {
	lines := []string{firstSteps, ""}
	for _, g := range table {
		commands := mapStrings(g.commands, func(cmd command) string { return cmd.name })
		lines = append(lines, wrapAfter(fmt.Sprintf("%-10s", g.title), strings.Join(commands, " ")))
	}
	return strings.Join(append(lines, "For more, type help find, help commands, help expressions or help types."), "\n")
}

// summaries returns the list of all commands, with a summary of each.
func (table commandTable) summaries() string {
	var b strings.Builder
	for _, g := range table {
		b.WriteString(g.title + "\n")
		for _, cmd := range g.commands {
			fmt.Fprintf(&b, "  %-11s %s\n", cmd.name, cmd.summary)
		}
	}
	return b.String() + "\nTo see how a command is used, type help and its name, as in help find."
}

// description returns the summary and the details of cmd as one paragraph of Markdown.
func (cmd *command) description() string {
	summary := strings.ToUpper(cmd.summary[:1]) + cmd.summary[1:]
	return strings.TrimSpace(summary + ". " + cmd.details)
}

// help returns the usage, description, example and notes of cmd as plain text.
func (cmd *command) help() string {
	paragraphs := []string{strings.Join(cmd.usage, "\n"), wrapHelp(withoutLinks(cmd.description()))}
	if cmd.example != "" {
		paragraphs = append(paragraphs, "  "+strings.ReplaceAll(cmd.example, "\n", "\n  "))
	}
	if cmd.notes != nil {
		items := mapStrings(cmd.notes, func(note string) string { return wrapAfter("- ", withoutLinks(note)) })
		paragraphs = append(paragraphs, strings.Join(items, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}

// markdownLink matches a link to a page of the manual. Its groups are the text and the page.
var markdownLink = regexp.MustCompile(`\[([^]]+)\]\(([\w-]+\.md)[^)]*\)`)

// withoutLinks replaces each Markdown link with its text and the name of its page. Backquotes stay,
// because they tell a keyword such as `when` from the English word.
func withoutLinks(markdown string) string {
	return markdownLink.ReplaceAllString(markdown, "$1 (docs/$2)")
}

// wrapHelp breaks a paragraph into lines of at most helpWidth bytes.
func wrapHelp(text string) string { return wrapAfter("", text) }

// wrapAfter is like wrapHelp, but starts the first line with prefix, and indents the others to match.
func wrapAfter(prefix, text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(prefix)+len(lines[last])+1+len(word) <= helpWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return prefix + strings.Join(lines, "\n"+strings.Repeat(" ", len(prefix)))
}
