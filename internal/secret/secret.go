// Package secret masks database passwords in text, so that they do not appear in messages, in
// stored files or on the wire.
package secret

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	mask = "xxxxx"
	// scheme matches a PostgreSQL URL scheme, including those of other tools, such as
	// postgresql+psycopg.
	scheme = `postgres[\w+.-]*://`
	// setting matches the start of a password in libpq's keyword form, as in host=h password=p.
	setting = `\w*password\s*=\s*`
)

var (
	// postgresURL matches a PostgreSQL URL, with or without quotes around it.
	postgresURL = regexp.MustCompile(`(?i)` + quoted(scheme) + `|` + scheme + `\S*`)

	// connectionString matches any text that may be meant as the address of a database.
	connectionString = regexp.MustCompile(strings.Join([]string{
		postgresURL.String(),
		quoted(`\w+\s*=`),                          // quoted keyword settings
		`\w*password=(?:'[^'\n]*'|[^\s="][^\s"]*)`, // an unquoted password setting
		`://[^\s:/@]*:[^\s/]*@`,                    // the user and password of any URL
	}, "|"))

	// passwordParameter matches a password in a URL's query. Group 1 is the text before the password.
	passwordParameter = regexp.MustCompile(`(?i)([?&][\w%]*` + escapable("password") + `=)[^&]*`)

	// passwordKeyword matches a password in keyword form. Group 1 is the text before the password.
	passwordKeyword = regexp.MustCompile(`(?i)((?:^["'` + "`" + `]?|\s)` + setting + `)` +
		`(?:'(?:[^'\\]|\\.)*'?|(?:[^\s\\=]|\\.)(?:[^\s\\]|\\.)*)`)
)

// quoted returns a pattern for a quoted string whose contents begin with start. The match stops
// before the closing quote.
func quoted(start string) string {
	return `"` + start + `(?:[^"\\\n]|\\.)*|'` + start + `[^'\n]*|` + "`" + start + "[^`\n]*"
}

// escapable returns a pattern for a lower-case word in which any letter may be percent-encoded.
func escapable(word string) (pattern string) {
	for _, c := range word {
		pattern += fmt.Sprintf("(?:%c|%%%x|%%%x)", c, c, c-'a'+'A')
	}
	return pattern
}

// Hide returns text with the password of every URL, and every password=, masked.
func Hide(text string) string { return connectionString.ReplaceAllStringFunc(text, HideURL) }

// HideURL is like [Hide], for text that is a single connection string. The string need not be
// escaped correctly.
func HideURL(target string) string {
	target = passwordKeyword.ReplaceAllString(target, "${1}"+mask)
	scheme, rest, ok := strings.Cut(target, "://")
	if !ok {
		return target
	}
	rest = passwordParameter.ReplaceAllString(rest, "${1}"+mask)
	colon := strings.Index(rest, ":")
	at := strings.LastIndex(rest, "@")
	if colon >= 0 && colon < at {
		rest = rest[:colon+1] + mask + rest[at:]
	}
	return scheme + "://" + rest
}

// HasURL reports whether text contains a PostgreSQL URL, or the start of one.
func HasURL(text string) bool { return postgresURL.MatchString(text) }

// Find returns the start and end offsets of each PostgreSQL URL in text that has a password.
func Find(text string) (found [][]int) {
	for _, at := range postgresURL.FindAllStringIndex(text, -1) {
		if match := text[at[0]:at[1]]; HideURL(match) != match {
			found = append(found, at)
		}
	}
	return found
}
