package backend

import (
	"cmp"
	"strconv"
	"strings"
)

// IDFormat converts a game's own ids to and from text, without the "@".
type IDFormat struct {
	// Style is the format that a world file uses for these ids: "numbers" or "generations".
	Style  string
	Format func(id uint64) string
	Parse  func(text string) (uint64, bool)
}

// Numbers formats an id as a plain number, from 0.
var Numbers = IDFormat{
	Style:  "numbers",
	Format: func(id uint64) string { return strconv.FormatUint(id, 10) },
	Parse: func(text string) (uint64, bool) {
		id, err := strconv.ParseUint(text, 10, 64)
		return id, err == nil
	},
}

// Generations formats the low 32 bits of an id as an index and the high bits as a generation, as in
// "12v1". An index alone parses as generation 0.
var Generations = IDFormat{
	Style:  "generations",
	Format: func(id uint64) string { return Numbers.Format(id&0xffffffff) + "v" + Numbers.Format(id>>32) },
	Parse: func(text string) (uint64, bool) {
		first, second, hasGeneration := strings.Cut(text, "v")
		if !hasGeneration {
			second = "0"
		}
		index, indexErr := strconv.ParseUint(first, 10, 32)
		generation, generationErr := strconv.ParseUint(second, 10, 32)
		return generation<<32 | index, indexErr == nil && generationErr == nil
	},
}

// IDFormatOf returns the format with the given style name.
func IDFormatOf(style string) (IDFormat, bool) {
	for _, f := range []IDFormat{Numbers, Generations} {
		if f.Style == style {
			return f, true
		}
	}
	return IDFormat{}, false
}

// number returns the part of id that counts up as entities are made.
func (f IDFormat) number(id uint64) uint64 {
	if f.Style == Generations.Style {
		return id & 0xffffffff
	}
	return id
}

// Compare orders ids as a person would read them: by index first, then by generation.
func (f IDFormat) Compare(a, b uint64) int {
	return cmp.Or(cmp.Compare(f.number(a), f.number(b)), cmp.Compare(a, b))
}

// Read parses text that starts with "@". It also reports whether text ends in the "x" of a
// [Rewound] entity.
func (f IDFormat) Read(text string) (id uint64, rewound, ok bool) {
	text, hasPrefix := strings.CutPrefix(text, "@")
	if id, ok = f.Parse(text); !ok {
		text, rewound = strings.CutSuffix(text, "x")
		id, ok = f.Parse(text)
	}
	return id, rewound, ok && hasPrefix
}
