package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
)

// The name of a command that is newer than the first release is a soft keyword. A world may have a
// component or variable of that name, so at the prompt "prefab && !item" is still an expression.

// softKeywordChecker reads a line that starts with the name of cmd, and is also a valid expression.
//
// The line is the expression if the world knows the name. If not, it is the command, which must then
// be one that only reads, or one that takes a file, since a path such as /tmp/a.json looks like a division.
func (p *parser) softKeywordChecker(cmd *command) checker {
	word := p.Peek()

	var asCommand checker
	var commandErr error
	if cmd.effect == effectRead || cmd.takes == argFile {
		commandErr = p.Lookahead(func() {
			p.commandWord()
			withUsage(cmd, func() {
				asCommand = cmd.parse(p)
				p.End()
			})
		})
	} else {
		commandErr = word.Errorf("%s needs more after it\nusage: %s", cmd.name, cmd.usage[0])
	}

	asExpression := p.wholeBareExpression()
	return func(c *compiler) (executor, error) {
		switch {
		case c.knowsName(word):
			return asExpression(c)
		case commandErr != nil:
			return nil, commandErr
		}
		return asCommand(c)
	}
}

// knowsName reports whether a word names a variable, a component or a resource.
func (c *compiler) knowsName(word syntax.Token) bool {
	_, isVariable := c.env.Scope.Lookup(word.Text())
	return isVariable || len(names.Matches(word.Text(), c.tx().TableNames())) > 0
}
