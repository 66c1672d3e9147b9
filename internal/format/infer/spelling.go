package infer

import (
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// SourceTexts has some of the file's values, so that one that moves keeps what its
// type does not say: null or a missing key, the order of keys, the digits of a number.
type SourceTexts map[string]*jsondoc.Node

// Remember adds n, one of the values that s sums up.
func (sp SourceTexts) Remember(src Source, s *Shape, n *jsondoc.Node) {
	sp[schema.Format(src.Value(s, n))] = n
}

// Text returns v as the file has it, if it does.
func (sp SourceTexts) Text(src Source, v any) (text string, ok bool) {
	if len(sp) == 0 {
		return "", false
	}
	n := sp[schema.Format(v)]
	if n == nil {
		return "", false
	}
	return src.Compact(n), true
}

// isBigIntInFile reports whether text stands for an integer of the file that no number here can hold.
func (w *Writer) isBigIntInFile(s *Shape, text string) bool {
	if s.is(schema.KindString) || !isBigInt([]byte(text)) {
		return false
	}
	if w.bigInts == nil {
		w.bigInts = map[string]bool{}
		w.collectBigInts(&w.Source.Top)
	}
	return w.bigInts[text]
}

func (w *Writer) collectBigInts(n *jsondoc.Node) {
	if n.Is(jsondoc.Number) && isBigInt(w.Source.Raw(n)) {
		w.bigInts[w.Source.Text(n)] = true
	}
	for child := range n.All {
		w.collectBigInts(child)
	}
}
