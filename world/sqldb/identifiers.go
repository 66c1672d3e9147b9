package sqldb

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxNameBytes leaves room for a prefix and a suffix within PostgreSQL's limit of 63 bytes.
const maxNameBytes = 44

var (
	// reservedColumns are the entity key and PostgreSQL's system columns.
	reservedColumns = []string{"entity", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"}
	// reservedPrefixes start the names of this package's tables and of the databases' own.
	reservedPrefixes = []string{"ecsctl_", "sqlite_", "pg_"}
)

// tableName chooses the name of a component's table.
func tableName(component string, taken []string) string {
	for _, prefix := range reservedPrefixes {
		// The underscore counts, because uniqueName may append one.
		if strings.HasPrefix(strings.ToLower(component)+"_", prefix) {
			return uniqueName("_"+component, taken)
		}
	}
	return uniqueName(component, taken)
}

// uniqueName turns name into an identifier that both databases accept. It adds a number if the
// identifier is taken, ignoring letter case.
func uniqueName(name string, taken []string) string {
	if name == "" {
		name = "value"
	}
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
	name = name[:min(len(name), maxNameBytes)]
	name = strings.ToValidUTF8(name, "")

	candidate := name
	clashes := func(other string) bool { return strings.EqualFold(other, candidate) }
	for n := 2; slices.ContainsFunc(taken, clashes); n++ {
		candidate = name + "_" + strconv.Itoa(n)
	}
	return candidate
}
