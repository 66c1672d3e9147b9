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

// check compiles st, or reuses its executor if that is still valid. It fails if the backend does not
// support the command, or if the command would change a read-only world. A transaction must be open.
func (r *runner) check(st *statement) (checkedCommand, error) {
	capabilities := r.world.Capabilities()
	for _, c := range st.needs {
		if err := capabilities.Require(c); err != nil {
			return checkedCommand{}, err
		}
	}
	cmd, cached := r.checked[st]
	if !cached || !cmd.compiler.StillValid() {
		c := newCompiler(r)
		c.edits = st.effect == effectEdit
		c.skipsUndo = st.skipsUndo
		compiled, err := st.checker(c)
		if err != nil {
			return checkedCommand{}, err
		}
		cmd = checkedCommand{compiler: c, executor: compiled}
		r.checked[st] = cmd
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
