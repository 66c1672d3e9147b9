package interp

import "errors"

// This file is stage 2 of a command: checking a statement against the schema and the client's rights.

var errReadOnly = errors.New("the world is read-only")

// planner compiles a parsed command against the schema. It is called when the command is
// reached, and again if the schema has changed since.
type planner func(c *compiler) (plan, error)

// plan executes a compiled command, inside its transaction.
type plan func(r *runner) error

// fixedPlan returns the planner of a command that has nothing to compile.
func fixedPlan(run plan) planner {
	return func(*compiler) (plan, error) { return run, nil }
}

// checkedCommand is a statement that is ready to execute.
type checkedCommand struct {
	compiler *compiler
	plan     plan
}

// check compiles st, or reuses its plan if that is still valid. It fails if the backend does not
// support the command, or if the command would change a read-only world. A transaction must be open.
func (r *runner) check(st *statement) (checkedCommand, error) {
	if reason := r.interp.refusals[st.name]; reason != "" {
		return checkedCommand{}, errors.New(reason)
	}
	cmd, cached := r.plans[st]
	if !cached || !cmd.compiler.StillValid() {
		c := newCompiler(r)
		c.edits = st.effect == effectEdit
		c.skipsUndo = st.skipsUndo
		compiled, err := st.planner(c)
		if err != nil {
			return checkedCommand{}, err
		}
		cmd = checkedCommand{compiler: c, plan: compiled}
		r.plans[st] = cmd
	}
	if (cmd.compiler.edits || st.effect == effectControl) && r.readOnly() {
		return checkedCommand{}, errReadOnly
	}
	return cmd, nil
}
