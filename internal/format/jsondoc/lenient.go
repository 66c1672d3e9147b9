package jsondoc

import "bytes"

// Standardize returns text with its comments and trailing commas turned into spaces,
// which keeps every position, and the offsets of the comments. If there is
// nothing to blank, it returns text itself.
func Standardize(text []byte) (blanked []byte, comments []int) {
	s := standardizer{text: text, out: text}
	s.scan()
	return s.out, s.comments
}

// standardizer makes strict JSON of what people and their libraries write.
type standardizer struct {
	text, out []byte
	copied    bool
	comments  []int
	// allowNonFinite has NaN and Infinity replaced by numbers of the same length. nonFinite says that there were some.
	allowNonFinite, nonFinite bool
}

func (s *standardizer) scan() {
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
				s.overwrite(i, n, ' ')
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
				s.overwrite(comma, 1, ' ')
			}
		case 'N', 'I':
			for _, word := range []string{"NaN", "Infinity"} {
				if s.allowNonFinite && bytes.HasPrefix(s.text[i:], []byte(word)) && (last == '-' || precedesValue(last)) {
					s.overwrite(i, len(word), '1')
					s.nonFinite = true
				}
			}
		}
		comma = -1
		if c == ',' && !precedesValue(last) {
			comma = i
		}
		last = c
	}
}

func precedesValue(c byte) bool { return c == '[' || c == '{' || c == ',' || c == ':' }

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

func (s *standardizer) overwrite(at, n int, with byte) {
	if !s.copied {
		s.out, s.copied = bytes.Clone(s.text), true
	}
	for i := at; i < at+n; i++ {
		if s.out[i] != '\n' && s.out[i] != '\r' {
			s.out[i] = with
		}
	}
}
