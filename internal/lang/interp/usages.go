package interp

// Usages returns every form of every command, as help shows them.
func Usages() []string {
	var all []string
	for _, g := range allCommands {
		for _, cmd := range g.commands {
			all = append(all, cmd.usage...)
		}
	}
	return all
}
