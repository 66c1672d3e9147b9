package interp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the commands undo and redo. Each reverses the transaction on top of one stack, and
// pushes the reversing transaction on the other.

// parseReversal returns the parse function of undo or redo.
func parseReversal(verb, pastTense string) func(*parser) checker {
	return func(p *parser) checker {
		force := p.Clause("force")
		return fixedChecker(func(r *runner) error {
			return r.afterTxLocked(func() error { return r.reverseLast(verb, pastTense, force) })
		})
	}
}

// stacks returns the stack that verb, "undo" or "redo", takes from, and the one that it adds to.
func (l *undoList) stacks(verb string) (from, to *undoStack) {
	if verb == "undo" {
		return &l.done, &l.undone
	}
	return &l.undone, &l.done
}

// reverseLast undoes or redoes the client's last edit or, if it has none, the last one that was
// handed over. The caller holds the lock.
func (r *runner) reverseLast(verb, pastTense string, force bool) error {
	own := &r.session.undo
	inherited := &r.interp.inherited
	own.dropRewound()
	inherited.dropRewound()
	rewound := cmp.Or(own.rewound, inherited.rewound)
	own.rewound = ""
	inherited.rewound = ""

	from, to := own.stacks(verb)
	isInherited := from.top() == nil
	if isInherited {
		from, _ = inherited.stacks(verb)
	}
	item := from.top()
	switch {
	case item == nil && verb == "undo" && slices.ContainsFunc(r.world.Actions(), isDirect):
		return errors.New("there is nothing to undo; what an action of the game's did cannot be undone")
	case item == nil:
		return errors.New("there is nothing to " + verb)
	case verb == "undo" && rewound != "":
		return fmt.Errorf("back or rewind has already taken back %s\nundo again to undo %s", rewound, item.text)
	case item.entry == nil:
		from.pop()
		return fmt.Errorf("%s was too large to %s; %[2]s again to go on to the edit before it", item.text, verb)
	}

	result, err := r.reverse(verb, item, force)
	if err != nil {
		return r.reversalFailed(verb, from, err)
	}
	from.pop()
	to.push(&undoItem{
		text:     item.text,
		entry:    result.entry,
		recorded: item.recorded,
		swaps:    r.interp.swaps,
		reversed: &undoItem{text: item.text, entry: item.entry, recorded: item.recorded, swaps: item.swaps},
	})
	own.log.toggleUndone(item.recorded)
	r.note("%s %s", pastTense, item.text)
	if isInherited && !r.session.options.HandOver {
		r.warn("that edit was not yours: an earlier client, such as ecsctl run, left it")
	}
	if item.swaps != r.interp.swaps {
		r.warn("that edit was made in an earlier world of the game's, and its values have gone into the present one")
	}
	r.warnAboutReversal(result)
	return nil
}

func isDirect(action *core.Action) bool { return action.Direct }

// reversal is the outcome of reversing a transaction.
type reversal struct {
	entry *journal.Entry
	// changedSince lists the places that something else had written since the transaction.
	changedSince []string
	// despawnedData lists what had been stored since on the entities that the reversal despawned.
	despawnedData []string
	// newIDs describes the entities that came back under another id.
	newIDs []string
}

// reverse commits a transaction that reverses item. Force allows it to destroy later work.
func (r *runner) reverse(verb string, item *undoItem, force bool) (reversal, error) {
	var result reversal
	var respawns journal.RespawnMap
	author := journal.Author{Cause: journal.ByUser, Name: verb + " " + item.text}
	undo := func() (err error) {
		tx := r.tx()
		result.despawnedData = tx.SpawnLosses(item.entry)
		result.changedSince, respawns, err = tx.Undo(item.entry, r.interp.respawns)
		for _, old := range slices.Sorted(maps.Keys(respawns)) {
			result.newIDs = append(result.newIDs, tx.IDs().Format(old)+" is now "+tx.IDs().Format(respawns[old]))
		}
		return err
	}
	entry, err := r.world.Edit(core.Undoing(r.ctx), author, func(tx *journal.Tx) error {
		if force {
			return r.withTx(tx, undo)
		}
		return r.withTx(tx, func() error { return r.guardDefinitions(item.entry, undo) })
	})
	if err != nil {
		return reversal{}, err
	}
	maps.Copy(r.interp.respawns, respawns)
	result.entry = entry
	return result, nil
}

// reversalFailed handles a failure to reverse the top item of from. The first failure is an error.
// The second drops the item, so that it does not block the edits under it.
func (r *runner) reversalFailed(verb string, from *undoStack, err error) error {
	item := from.top()
	switch {
	case r.ctx.Err() != nil:
		return err
	case item.failed:
		from.pop()
		r.warn("passed over %s; %s again to go on to the edit before it", item.text, verb)
		return nil
	default:
		item.failed = true
		if _, canForce := errors.AsType[lossError](err); canForce {
			return fmt.Errorf("cannot %s %s: %w; write %[1]s force to do it anyway, or %[1]s again to skip it", verb, item.text, err)
		}
		return fmt.Errorf("cannot %s %s: %w; %[1]s again to pass over it", verb, item.text, err)
	}
}

// warnAboutReversal says in what ways the world is not exactly as it was before the reversed edit.
func (r *runner) warnAboutReversal(result reversal) {
	r.reportWarnings(result.entry)
	if len(result.changedSince) > 0 {
		r.warn("changed since: %s", firstFew(result.changedSince))
	}
	if len(result.despawnedData) > 0 {
		r.warn("also despawned what was stored since: %s", firstFew(result.despawnedData))
	}
	if len(result.newIDs) > 0 {
		r.warn("the game's own ECS gives new ids, and references keep the old: %s", firstFew(result.newIDs))
	}
}
