// Package secret keeps the passwords of databases out of what is shown, stored or sent.
package secret

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	mask = "xxxxx"
	// scheme takes in those of other tools, such as postgresql+psycopg.
	scheme = `postgres[\w+.-]*://`
	// setting starts libpq's other form, as in host=h password=p.
	setting = `\w*password\s*=\s*`
)

var (
	url = regexp.MustCompile(`(?i)` + quoted(scheme) + `|` + scheme + `\S*`)
	// target is whatever may be meant for a database.
	target = regexp.MustCompile(url.String() + `|` + quoted(`\w+\s*=`) + `|\w*password=(?:'[^'\n]*'|[^\s="][^\s"]*)|://[^\s:/@]*:[^\s/]*@`)

	parameter = regexp.MustCompile(`(?i)([?&][\w%]*` + escapable("password") + `=)[^&]*`)
	keyword   = regexp.MustCompile(`(?i)((?:^["'` + "`" + `]?|\s)` + setting + `)(?:'(?:[^'\\]|\\.)*'?|(?:[^\s\\=]|\\.)(?:[^\s\\]|\\.)*)`)
)

// quoted matches a string that begins with start, up to its closing quote.
func quoted(start string) string {
	return `"` + start + `(?:[^"\\\n]|\\.)*|'` + start + `[^'\n]*|` + "`" + start + "[^`\n]*"
}

// escapable matches a word with any of its letters percent-encoded.
func escapable(word string) (pattern string) {
	for _, c := range word {
		pattern += fmt.Sprintf("(?:%c|%%%x|%%%x)", c, c, c-'a'+'A')
	}
	return pattern
}

// Hide returns text with the password of every URL, and every password=, masked.
func Hide(text string) string { return target.ReplaceAllStringFunc(text, HideURL) }

// HideURL is [Hide] for a text that is one target, however badly it is escaped.
func HideURL(target string) string {
	target = keyword.ReplaceAllString(target, "${1}"+mask)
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

// HasURL reports whether text has a PostgreSQL URL in it, or the start of one.
func HasURL(text string) bool { return url.MatchString(text) }

// Find returns the bounds of each PostgreSQL URL in text that has a password.
func Find(text string) (found [][]int) {
	for _, at := range url.FindAllStringIndex(text, -1) {
		if match := text[at[0]:at[1]]; HideURL(match) != match {
			found = append(found, at)
		}
	}
	return found
}
