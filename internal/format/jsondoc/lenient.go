package jsondoc

import "bytes"

// Blank returns text with its comments and trailing commas turned into spaces,
// which keeps every position, and the offsets of the comments. If there is
// nothing to blank, it returns text itself.
func Blank(text []byte) (blanked []byte, comments []int) {
	s := scanner{text: text, out: text}
	s.scan()
	return s.out, s.comments
}

// scanner makes strict JSON of what people and their libraries write.
type scanner struct {
	text, out []byte
	copied    bool
	comments  []int
	// numbers has NaN and Infinity replaced by numbers of the same length. nonFinite says that there were some.
	numbers, nonFinite bool
}

func (s *scanner) scan() {
	var last byte // before i, apart from space and comments
	comma := -1   // where last is, if it is a comma after a value
	for i := 0; i < len(s.text); i++ {
		c := s.text[i]
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '/', '#':
			if n := commentLength(s.text[i:]); n > 0 {
				s.comments = append(s.comments, i)
				s.fill(i, n, ' ')
				i += n - 1
				continue
			}
		case '"':
			i++
			for ; i < len(s.text) && s.text[i] != '"'; i++ {
				if s.text[i] == '\\' {
					i++
				}
			}
		case ']', '}':
			if comma >= 0 {
				s.fill(comma, 1, ' ')
			}
		case 'N', 'I':
			for _, word := range []string{"NaN", "Infinity"} {
				if s.numbers && bytes.HasPrefix(s.text[i:], []byte(word)) && (last == '-' || opens(last)) {
					s.fill(i, len(word), '1')
					s.nonFinite = true
				}
			}
		}
		comma = -1
		if c == ',' && !opens(last) {
			comma = i
		}
		last = c
	}
}

func opens(c byte) bool { return c == '[' || c == '{' || c == ',' || c == ':' }

// commentLength returns the length of the comment that text starts with, or 0.
func commentLength(text []byte) int {
	switch {
	case text[0] == '#', bytes.HasPrefix(text, []byte("//")):
		if n := bytes.IndexAny(text, "\r\n"); n >= 0 {
			return n
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if n := bytes.Index(text[2:], []byte("*/")); n >= 0 {
			return n + 4
		}
	}
	return 0
}

func (s *scanner) fill(at, n int, with byte) {
	if !s.copied {
		s.out, s.copied = bytes.Clone(s.text), true
	}
	for i := at; i < at+n; i++ {
		if s.out[i] != '\n' && s.out[i] != '\r' {
			s.out[i] = with
		}
	}
}
