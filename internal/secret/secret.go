// Package secret keeps the passwords of database URLs out of what is shown or stored.
package secret

import (
	"regexp"
	"strings"
)

const mask = "xxxxx"

var (
	// url runs to the end of a quoted string, or else of a word.
	url       = regexp.MustCompile(`(?i)"postgres(?:ql)?://(?:[^"\\\n]|\\.)*|'postgres(?:ql)?://[^'\n]*|postgres(?:ql)?://\S*`)
	parameter = regexp.MustCompile(`(?i)([?&](?:ssl)?password=)[^&]*`)
)

// Hide returns text with the password of every postgres:// URL in it masked.
func Hide(text string) string { return url.ReplaceAllStringFunc(text, HideURL) }

// HideURL is [Hide] for a text that is one URL, however badly it is escaped, or else a path.
func HideURL(target string) string {
	scheme, rest, ok := strings.Cut(target, "://")
	if !ok {
		return target
	}
	rest = parameter.ReplaceAllString(rest, "${1}"+mask)
	if colon, at := strings.Index(rest, ":"), strings.LastIndex(rest, "@"); colon >= 0 && colon < at {
		rest = rest[:colon+1] + mask + rest[at:]
	}
	return scheme + "://" + rest
}
