package infer

import (
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// Spellings has some of the file's values, so that one that moves keeps what its
// type does not say: null or a missing key, the order of keys, the digits of a number.
type Spellings map[string]*jsondoc.Node

// Remember adds n, one of the values that s sums up.
func (sp Spellings) Remember(src Source, s *Shape, n *jsondoc.Node) {
	sp[schema.Format(src.Value(s, n))] = n
}

// Text returns v as the file has it, if it does.
func (sp Spellings) Text(src Source, v any) (text string, ok bool) {
	if len(sp) == 0 {
		return "", false
	}
	n := sp[schema.Format(v)]
	if n == nil {
		return "", false
	}
	return src.Compact(n), true
}

// wasNumber reports whether text stands for an integer of the file that no number here can hold.
func (w *Writer) wasNumber(s *Shape, text string) bool {
	if s.is(schema.KindString) || !tooLong([]byte(text)) {
		return false
	}
	if w.long == nil {
		w.long = map[string]bool{}
		w.findLong(&w.Source.Top)
	}
	return w.long[text]
}

func (w *Writer) findLong(n *jsondoc.Node) {
	if n.Is(jsondoc.Number) && tooLong(w.Source.Raw(n)) {
		w.long[w.Source.Text(n)] = true
	}
	for kid := range n.All {
		w.findLong(kid)
	}
}
