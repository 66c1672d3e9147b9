package backend

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/schema"
)

// IDFormat is how a game writes its own ids, without the "@".
type IDFormat struct {
	// Style is the spelling that a world file uses in its place: "numbers" or "generations".
	Style  string
	Format func(id uint64) string
	Parse  func(text string) (uint64, bool)
}

// Numbers spells an id as a plain number, from 0.
var Numbers = IDFormat{
	Style:  "numbers",
	Format: func(id uint64) string { return strconv.FormatUint(id, 10) },
	Parse: func(text string) (uint64, bool) {
		id, err := strconv.ParseUint(text, 10, 64)
		return id, err == nil
	},
}

// Generations spells the low 32 bits of an id as an index and the high ones as
// a generation: "12v1". An index alone is generation 0.
var Generations = IDFormat{
	Style:  "generations",
	Format: func(id uint64) string { return Numbers.Format(id&0xffffffff) + "v" + Numbers.Format(id>>32) },
	Parse: func(text string) (uint64, bool) {
		first, second, both := strings.Cut(text, "v")
		if !both {
			second = "0"
		}
		index, bad := strconv.ParseUint(first, 10, 32)
		generation, err := strconv.ParseUint(second, 10, 32)
		return generation<<32 | index, bad == nil && err == nil
	},
}

// IDFormatOf returns the spelling of a style.
func IDFormatOf(style string) (IDFormat, bool) {
	for _, s := range []IDFormat{Numbers, Generations} {
		if s.Style == style {
			return s, true
		}
	}
	return IDFormat{}, false
}

// number returns the part of id that counts up as entities are made.
func (s IDFormat) number(id uint64) uint64 {
	if s.Style == Generations.Style {
		return id & 0xffffffff
	}
	return id
}

// Compare orders ids as they read.
func (s IDFormat) Compare(a, b uint64) int {
	return cmp.Or(cmp.Compare(s.number(a), s.number(b)), cmp.Compare(a, b))
}

// Read parses text with its "@", and reports whether it has the mark of [Unmade].
func (s IDFormat) Read(text string) (id uint64, unmade, ok bool) {
	text, marked := strings.CutPrefix(text, "@")
	if id, ok = s.Parse(text); !ok {
		text, unmade = strings.CutSuffix(text, "x")
		id, ok = s.Parse(text)
	}
	return id, unmade, ok && marked
}

// RankedIDs spells the ids of a stored world that another program numbered. They
// may be far apart, so they get handles by rank, which keeps pages full. New
// entities count on from the highest.
type RankedIDs struct {
	spelling IDFormat
	known    []uint64 // in order; handle 1 is the first
	next     uint64   // the id of the handle after those

	mu     sync.Mutex
	strays []uint64 // ids that the world did not have, with handles from Unissued on
	stray  map[uint64]int
}

// room is how many ids are kept free for new entities.
const room = 1 << 30

// NewRankedIDs returns the spelling of a world that mentions the given ids. next is
// the id of the first new entity, or else 0 for the one after the highest. The
// upper half of the range is passed over, unless the ids run on into it.
func NewRankedIDs(s IDFormat, ids []uint64, next uint64) *RankedIDs {
	slices.SortFunc(ids, s.Compare)
	if next == 0 {
		next = 1
		for _, id := range ids {
			if n := s.number(id); n < s.number(math.MaxUint64)/2 || n-next < room {
				next = max(next, n+1)
			}
		}
	}
	l := &RankedIDs{spelling: s, next: next, stray: map[uint64]int{}}
	l.known = slices.Clone(slices.Compact(slices.DeleteFunc(ids, l.counted)))
	return l
}

// counted reports whether id is among those given to new entities.
func (l *RankedIDs) counted(id uint64) bool {
	return id >= l.next && id-l.next < room && id == l.spelling.number(id)
}

// Next returns the handle of the first new entity.
func (l *RankedIDs) Next() schema.Entity { return schema.Entity(len(l.known) + 1) }

// Style implements [IDs].
func (l *RankedIDs) Style() string { return l.spelling.Style }

// ID returns the number behind e.
func (l *RankedIDs) ID(e schema.Entity) uint64 {
	e &^= Rewound
	switch {
	case e >= Unissued:
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.strays[e-Unissued]
	case e >= l.Next():
		return l.next + uint64(e-l.Next())
	}
	return l.known[e-1]
}

// Format implements [IDs].
func (l *RankedIDs) Format(e schema.Entity) string {
	if e&Rewound != 0 {
		return "@" + l.spelling.Format(l.ID(e)) + "x"
	}
	return "@" + l.spelling.Format(l.ID(e))
}

// Parse implements [IDs].
func (l *RankedIDs) Parse(text string) (e schema.Entity, ok bool) {
	id, unmade, ok := l.spelling.Read(text)
	if !ok {
		return 0, false
	}
	e = l.Handle(id)
	if unmade {
		e |= Rewound
	}
	return e, true
}

// Handle is the inverse of [Listed.ID].
func (l *RankedIDs) Handle(id uint64) schema.Entity {
	if i, ok := slices.BinarySearchFunc(l.known, id, l.spelling.Compare); ok {
		return schema.Entity(i + 1)
	}
	if l.counted(id) {
		return l.Next() + schema.Entity(id-l.next)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	i, ok := l.stray[id]
	if !ok {
		i, l.strays = len(l.strays), append(l.strays, id)
		l.stray[id] = i
	}
	return Unissued + schema.Entity(i)
}
