// Package conventions holds the tests that check the whole module against the
// project's own rules: the order of imports, what a game links, and the rules of
// style that no standard linter has. It has no code besides its tests.
package conventions
