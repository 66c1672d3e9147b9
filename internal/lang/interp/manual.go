package interp

import (
	"fmt"
	"strings"
)

// Example is the script that the manual shows for the command called Name.
type Example struct {
	Name string
	Text string
}

// Examples returns an example of every command. A command that takes no arguments is its own example.
func Examples() []Example {
	var examples []Example
	for _, g := range allCommands {
		for _, cmd := range g.commands {
			example := Example{Name: cmd.name, Text: cmd.example}
			if example.Text == "" && cmd.usage[0] == cmd.name {
				example.Text = cmd.name
			}
			examples = append(examples, example)
		}
	}
	return examples
}

// Manual returns docs/commands.md, given the script that makes the world of the examples.
func Manual(exampleWorld string) string {
	var b strings.Builder
	b.WriteString("# Commands\n\n" +
		"<!-- Generated from the command table by: go test ./repl -run TestManual -update -->\n\n" +
		"[The language](language.md) explains lines, types and expressions. `help COMMAND` shows these entries at the prompt.\n" +
		"In a usage, `E` is an expression, `COND` is a condition, and brackets mark what may be left out.\n\n" +
		"| Group | Commands |\n|---|---|\n")
	for _, g := range allCommands {
		links := mapStrings(g.commands, func(cmd command) string { return fmt.Sprintf("[%s](#%[1]s)", cmd.name) })
		fmt.Fprintf(&b, "| %s | %s |\n", g.title, strings.Join(links, " "))
	}
	fmt.Fprintf(&b, "\nEach example starts from this world:\n\n```ecs\n%s```\n", exampleWorld)
	for _, g := range allCommands {
		fmt.Fprintf(&b, "\n## %s commands\n\n%s\n", g.title, g.intro)
		for _, cmd := range g.commands {
			fmt.Fprintf(&b, "\n### %s\n\n```text\n%s\n```\n\n%s\n", cmd.name, strings.Join(cmd.usage, "\n"), cmd.description())
			if cmd.example != "" {
				fmt.Fprintf(&b, "\n```text\n%s\n```\n", cmd.example)
			}
			if cmd.notes != nil {
				fmt.Fprintf(&b, "\n- %s\n", strings.Join(cmd.notes, "\n- "))
			}
		}
	}
	return b.String()
}
