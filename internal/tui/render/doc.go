// Package render formats the results and errors of commands as plain text, JSON or CSV. The command
// line prints them through a [Printer], and the prompt adds colours to the same plain text. Control
// codes that come from a world are always escaped.
package render
