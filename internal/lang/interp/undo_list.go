package interp

import (
	"cmp"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// maxUndoBytes limits the size of one undo or redo stack. The stacks are separate from the world's
// history, so that a busy game cannot push a user's edits out.
const maxUndoBytes = 64 << 20

// undoList holds a client's edits: the stacks for undo and redo, and the log for "export edits".
type undoList struct {
	done   undoStack
	undone undoStack
	log    editLog
	// rewound is the text of the last edit, if a rewind took it back and undo has not yet said so.
	rewound string
}

// undoStack is a stack of edits that forgets its oldest ones to stay within maxUndoBytes.
type undoStack struct {
	items []*undoItem
	bytes int
}

// undoItem is a transaction that can be reversed: a user's edit, or the undo or redo of one.
type undoItem struct {
	text string
	// entry is the transaction, or nil if it was too large to keep.
	entry *journal.Entry
	// reversed is the item that this one undid or redid. A rewind past this one brings it back.
	reversed *undoItem
	// failed is set once reversing the item has failed. After a second failure it is skipped.
	failed bool
	// recorded is the edit's record in the log, or nil if it has none.
	recorded *recordedEdit
	// swaps is how many times the game had swapped its world before the edit.
	swaps int
}

// bytes returns the memory that the item keeps alive.
func (item *undoItem) bytes() int {
	if item == nil || item.entry == nil {
		return 0
	}
	return item.entry.Bytes() + item.reversed.bytes()
}

// push adds an item, and reports whether it fits. One that does not fit stays as a marker.
func (s *undoStack) push(item *undoItem) bool {
	if item.bytes() > maxUndoBytes {
		item.reversed = nil
	}
	if item.bytes() > maxUndoBytes {
		item.entry = nil
	}
	s.items = append(s.items, item)
	s.bytes += item.bytes()
	for s.bytes > maxUndoBytes {
		s.bytes -= s.items[0].bytes()
		s.items[0] = nil
		s.items = s.items[1:]
	}
	return item.entry != nil
}

// top returns the newest item, or nil.
func (s *undoStack) top() *undoItem {
	if len(s.items) == 0 {
		return nil
	}
	return s.items[len(s.items)-1]
}

// pop removes and returns the newest item. The stack must not be empty.
func (s *undoStack) pop() *undoItem {
	last := len(s.items) - 1
	item := s.items[last]
	s.items[last] = nil
	s.items = s.items[:last]
	s.bytes -= item.bytes()
	return item
}

// topIsRewound reports whether a rewind has taken back the newest item.
// A definition outlasts a rewind, so it does not count.
func (s *undoStack) topIsRewound() bool {
	item := s.top()
	return item != nil && item.entry != nil && item.entry.Rewound && !item.entry.OutlastsRewind()
}

// push adds a new edit and empties the redo stack. It reports whether the edit can be undone.
func (l *undoList) push(entry *journal.Entry, recorded *recordedEdit, swaps int) bool {
	l.dropRewound()
	l.undone = undoStack{}
	l.rewound = ""
	return l.done.push(&undoItem{text: entry.Name, entry: entry, recorded: recorded, swaps: swaps})
}

// adopt takes over the edits of a session that is closing.
func (l *undoList) adopt(other *undoList) {
	if other.done.top() != nil || other.undone.top() != nil {
		l.undone = other.undone
	}
	l.log.add(other.log.edits...)
	l.log.dropped += other.log.dropped
	for _, item := range other.done.items {
		l.done.push(item)
	}
}

// dropRewound removes the items that a rewind has taken back. If such an item was an undo or a
// redo, the item that it reversed returns to the other stack.
func (l *undoList) dropRewound() {
	for {
		var from, to *undoStack
		switch {
		case l.undone.topIsRewound():
			from, to = &l.undone, &l.done
		case l.done.topIsRewound():
			from, to = &l.done, &l.undone
		default:
			return
		}
		item := from.pop()
		l.log.toggleUndone(item.recorded)
		if item.reversed != nil {
			to.push(item.reversed)
		} else if from == &l.done {
			l.rewound = cmp.Or(l.rewound, item.text)
		}
	}
}
