package reference

// topic is a list of the languages' own words.
type topic struct {
	// name is what runner doc takes, one what it calls one of the items, and page the file of the reference that has it.
	name, one, page string
	summary         string
	// column says what the items' Type holds, and is "" if they have none.
	column string
	items  func() []Item
}

func topics() []topic {
	return []topic{
		{"functions", "A function", "Functions", "What HCL and pongo2 templates can call. Jinja can call them too. " +
			"An argument with ? may be left out, and one with ... may be repeated.", "arguments", Functions},
		{"filters", "A Jinja filter", "Functions", "What may follow a | in Jinja. They work as in Ansible. " +
			"An argument with = is given by name.", "arguments", Filters},
		{"tests", "A Jinja test", "Functions", `What may follow "is" in Jinja. Each line says when the test holds.`, "arguments", Tests},
		{"lookups", "An Ansible lookup", "Functions", "What lookup(), query() and with_NAME find on the control machine.", "", Lookups},
		{"facts", "A fact", "Facts", "What a host tells of itself. ansible_NAME is also ansible_facts.NAME. " +
			"A host is asked when one of its facts is first used.", "type", Facts},
		{"special", "A special variable", "Facts", "The variables that runner sets itself.", "", SpecialVariables},
		{"keywords", "A keyword", "Keywords", "What plays, roles, blocks and tasks take.", "where", keywords},
		{"blocks", "An HCL block", "Keywords", "What an HCL file is made of. main.hcl and variables.hcl are the files of a role.", "where",
			func() []Item { return placed("blocks") }},
	}
}

func (t topic) entry() Entry {
	return Entry{Name: t.name, Summary: t.summary, Items: t.items(), column: t.column, isList: true}
}

func topicNames() (names []string) {
	for _, t := range topics() {
		names = append(names, t.name)
	}
	return names
}
