package interp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// undoBudget bounds one undo list in bytes. It is apart from history, so that a
// busy game cannot push a user's edits out.
const undoBudget = 64 << 20

// undoList is a client's edits.
type undoList struct {
	done, undone stack
	log          editLog
	// rewound is the last edit, if a rewind has taken it back and undo has not yet said so.
	rewound string
}

type stack struct {
	edits []*edit
	bytes int
}

// edit is a user's transaction, or the undo or redo of one.
type edit struct {
	text  string
	entry *journal.Entry // nil if it was too large to keep
	// reversed is what this undid or redid, which a rewind past it brings back.
	reversed *edit
	// refused is set once it has failed to be reversed. The next failure passes over it.
	refused  bool
	recorded *recordedEdit // nil if it is not listed
}

func (e *edit) bytes() (n int) {
	for ; e != nil && e.entry != nil; e = e.reversed {
		n += e.entry.Bytes()
	}
	return n
}

// push reports whether e fits. One that does not stays as a marker.
func (s *stack) push(e *edit) bool {
	if e.bytes() > undoBudget {
		e.reversed = nil
	}
	if e.bytes() > undoBudget {
		e.entry = nil
	}
	s.edits, s.bytes = append(s.edits, e), s.bytes+e.bytes()
	for s.bytes > undoBudget {
		s.bytes -= s.edits[0].bytes()
		s.edits[0] = nil
		s.edits = s.edits[1:]
	}
	return e.entry != nil
}

func (s *stack) top() *edit {
	if len(s.edits) == 0 {
		return nil
	}
	return s.edits[len(s.edits)-1]
}

func (s *stack) pop() *edit {
	e := s.top()
	s.edits[len(s.edits)-1] = nil
	s.edits, s.bytes = s.edits[:len(s.edits)-1], s.bytes-e.bytes()
	return e
}

// push records a new edit, and reports whether it can be undone.
func (l *undoList) push(e *journal.Entry, rec *recordedEdit) bool {
	l.dropRewound()
	l.undone, l.rewound = stack{}, ""
	return l.done.push(&edit{text: e.Name, entry: e, recorded: rec})
}

// adopt takes over the edits of a client that is leaving.
func (l *undoList) adopt(other *undoList) {
	if len(other.done.edits)+len(other.undone.edits) > 0 {
		l.undone = other.undone
	}
	l.log.add(other.log.edits...)
	l.log.dropped += other.log.dropped
	for _, e := range other.done.edits {
		l.done.push(e)
	}
}

// dropRewound drops the edits that a rewind has taken back. A definition outlasts a rewind.
func (l *undoList) dropRewound() {
	rewound := func(s *stack) bool {
		e := s.top()
		return e != nil && e.entry != nil && e.entry.Rewound && !e.entry.OutlastsRewind()
	}
	for rewound(&l.done) || rewound(&l.undone) {
		from, to := &l.done, &l.undone
		if rewound(to) {
			from, to = to, from
		}
		e := from.pop()
		l.log.toggleUndone(e.recorded)
		if e.reversed != nil {
			to.push(e.reversed)
		} else if from == &l.done {
			l.rewound = cmp.Or(l.rewound, e.text)
		}
	}
}

func undo(r *runner) error {
	return r.reverse("undo", "undid", func(l *undoList) (from, to *stack) { return &l.done, &l.undone })
}

func redo(r *runner) error {
	return r.reverse("redo", "redid", func(l *undoList) (from, to *stack) { return &l.undone, &l.done })
}

// reverse takes back the top edit of one stack, the client's own or else a
// handed-over one, and puts that transaction on the other.
func (r *runner) reverse(verb, past string, stacks func(*undoList) (from, to *stack)) error {
	return r.afterTxLocked(func() error {
		r.session.undo.dropRewound()
		r.interp.inherited.dropRewound()
		from, to := stacks(&r.session.undo)
		if from.top() == nil {
			from, _ = stacks(&r.interp.inherited)
		}
		e, rewound := from.top(), cmp.Or(r.session.undo.rewound, r.interp.inherited.rewound)
		r.session.undo.rewound, r.interp.inherited.rewound = "", ""
		switch {
		case e == nil:
			return errors.New("there is nothing to " + verb)
		case verb == "undo" && rewound != "":
			return fmt.Errorf("%s went with back or rewind; undo again to undo %s", rewound, e.text)
		case e.entry == nil:
			from.pop()
			return fmt.Errorf("%s was too large to %s; %[2]s again to go on to the edit before it", e.text, verb)
		}
		var overtaken []string
		var reborn []string
		var successors journal.RespawnMap
		entry, err := r.world.Edit(r.ctx, journal.Author{Cause: journal.ByUser, Name: verb + " " + e.text}, func(tx *journal.Tx) (err error) {
			overtaken, successors, err = tx.Undo(e.entry, r.interp.respawns)
			for _, old := range slices.Sorted(maps.Keys(successors)) {
				reborn = append(reborn, tx.IDs().Format(old)+" is now "+tx.IDs().Format(successors[old]))
			}
			return err
		})
		switch {
		case err != nil && r.ctx.Err() != nil:
			return err
		case err != nil && e.refused:
			from.pop()
			r.warn("passed over %s; %s again to go on to the edit before it", e.text, verb)
			return nil
		case err != nil:
			e.refused = true
			return fmt.Errorf("cannot %s %s: %w; %[1]s again to pass over it", verb, e.text, err)
		}
		from.pop()
		maps.Copy(r.interp.respawns, successors)
		r.note("%s %s", past, e.text)
		r.reportWarnings(entry)
		if len(overtaken) > 0 {
			r.warn("changed since: %s", firstFew(overtaken))
		}
		if len(reborn) > 0 {
			r.warn("the game's own ECS gives new ids, and references keep the old: %s", firstFew(reborn))
		}
		r.session.undo.log.toggleUndone(e.recorded)
		to.push(&edit{text: e.text, entry: entry, recorded: e.recorded, reversed: &edit{text: e.text, entry: e.entry, recorded: e.recorded}})
		return nil
	})
}
