package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// lossError refuses an undo or redo that would destroy later work. It lists what would be lost.
type lossError []string

func (e lossError) Error() string { return strings.Join(e[:min(len(e), 5)], ", and ") }

// guardDefinitions calls reverse, which undoes entry in the open transaction. It returns a lossError
// if that has deleted data that was stored in the entry's definitions since, or has broken a system,
// function, procedure or prefab.
func (r *runner) guardDefinitions(entry *journal.Entry, reverse func() error) error {
	onlyChangesData := len(entry.Records) > 0 && entry.Redefines() == "" && entry.Before.Definitions == entry.After.Definitions
	working := map[*journal.System]bool{}
	workingDefinitions := map[*journal.Definition]bool{}
	if !onlyChangesData {
		for _, sys := range r.tx().Meta.Systems {
			working[sys] = r.checkSystem(sys) == nil
		}
		for _, def := range r.tx().Meta.Definitions.All() {
			workingDefinitions[def] = r.checkDefinition(def) == nil
		}
	}
	if err := reverse(); err != nil {
		return err
	}

	losses := r.tx().DefinitionLosses(entry)
	for _, sys := range r.tx().Meta.Systems {
		if !working[sys] {
			continue
		}
		if err := r.checkSystem(sys); err != nil {
			losses = append(losses, fmt.Sprintf("system %s would no longer work (%s)", names.Quote(sys.Name), errorMessage(err)))
		}
	}
	for _, def := range r.tx().Meta.Definitions.All() {
		if !workingDefinitions[def] {
			continue
		}
		if err := r.checkDefinition(def); err != nil {
			reason, _, _ := strings.Cut(errorMessage(err), "\n")
			losses = append(losses, fmt.Sprintf("%s would no longer work (%s)", def, reason))
		}
	}
	if losses != nil {
		return lossError(losses)
	}
	return nil
}

// checkSystem returns an error if sys is a script that does not compile against the current schema.
func (r *runner) checkSystem(sys *journal.System) error {
	if sys.Script == nil {
		return nil
	}
	_, err := r.analyzeScript(sys.Script)
	return err
}
