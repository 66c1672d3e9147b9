package names

import (
	"fmt"
	"strings"
)

// maxListed is how many names [List] gives before it counts the rest.
const maxListed = 12

// List joins names with commas. Of a long list it gives the start, as in "a, b and 200 more".
func List(all []string) string {
	if len(all) <= maxListed {
		return strings.Join(all, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(all[:maxListed], ", "), len(all)-maxListed)
}
