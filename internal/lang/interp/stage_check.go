package interp

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// This file is stage 2 of a command: checking a statement against the schema and the client's rights.

var errReadOnly = errors.New("the world is read-only")

// checker compiles a parsed command against the schema. It is called when the command is
// reached, and again if the schema has changed since.
type checker func(c *compiler) (executor, error)

// executor runs a compiled command, inside its transaction.
type executor func(r *runner) error

// fixedChecker returns the checker of a command that has nothing to compile.
func fixedChecker(run executor) checker {
	return func(*compiler) (executor, error) { return run, nil }
}

// checkedCommand is a statement that is ready to execute.
type checkedCommand struct {
	compiler *compiler
	executor executor
}

// compileCache holds what a runner has compiled.
type compileCache struct {
	commands   map[*statement]checkedCommand
	procedures map[*callSpec]*procedure
	// bytes is the memory that compiling has been charged for.
	bytes int
}

func newCompileCache() compileCache {
	return compileCache{commands: map[*statement]checkedCommand{}, procedures: map[*callSpec]*procedure{}}
}

// trimCompileCache empties the cache if it has grown too large. It is called between transactions,
// because each of those has a meter of its own, and no meter sees what they add up to.
func (r *runner) trimCompileCache() {
	if limit := r.byteLimit(); limit > 0 && r.compiled.bytes > limit {
		r.compiled = newCompileCache()
	}
}

// check compiles st, or reuses its executor if that is still valid. It fails if the backend does not
// support the command, or if the command would change a read-only world. A transaction must be open.
func (r *runner) check(st *statement) (checkedCommand, error) {
	capabilities := r.world.Capabilities()
	for _, c := range st.needs {
		if err := capabilities.Require(c); err != nil {
			return checkedCommand{}, err
		}
	}
	cmd, cached := r.compiled.commands[st]
	if !cached || !cmd.compiler.StillValid() {
		c := newCompiler(r)
		c.edits = st.effect == effectEdit
		c.skipsUndo = st.skipsUndo
		memoryLeft := r.tx().Meter.MemoryLeft()
		compiled, err := st.checker(c)
		r.compiled.bytes += memoryLeft - r.tx().Meter.MemoryLeft()
		if err != nil {
			return checkedCommand{}, err
		}
		cmd = checkedCommand{compiler: c, executor: compiled}
		r.compiled.commands[st] = cmd
	}
	if cmd.compiler.edits && r.moment != nil {
		return checkedCommand{}, errPastEdit
	}
	if (cmd.compiler.edits || st.effect == effectControl) && r.readOnly() {
		return checkedCommand{}, errReadOnly
	}
	if cmd.compiler.edits && !capabilities.Can(capability.Edit) {
		return checkedCommand{}, capabilities.Require(capability.Edit)
	}
	return cmd, nil
}
