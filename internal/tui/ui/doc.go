// Package ui is the terminal toolkit under the inspector, the prompt and the chooser. It builds on
// Bubble Tea and Lip Gloss, and knows nothing of worlds.
//
// A view builds [Line] values of styled text and draws them on a [Canvas]. A line names its
// colours by role, and a [Theme] maps the roles to Lip Gloss styles that suit the terminal when
// the canvas is rendered. [List], [Table] and [Editor] are widgets, a [Binding] ties keys to an
// action, and a [Loop] runs background work for a Bubble Tea model.
package ui
