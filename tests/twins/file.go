package twins

// There are few paths and few texts, so that a task often finds what another has left.

func (g *generator) path() string {
	return "/srv/twins/" + g.oneOf("a", "a", "a", "b", "b", "dir/c", "dir/c", "new/d", "link")
}

func (g *generator) fileModule(module string, args fields) task {
	if g.chance(30) {
		args["mode"] = g.oneOf("0644", "0666", "0666", "0600", "g+w", "u=rwX,go=rX")
	}
	if g.chance(12) {
		args["owner"] = g.oneOf("ann", "root")
	}
	if g.chance(8) {
		args["group"] = "red"
	}
	t := g.module(module, args)
	t.CheckMode = g.chance(6)
	t.risky = true
	return t
}

func (g *generator) writeFile() task {
	args := fields{"dest": g.path()}
	if g.chance(15) {
		args["force"] = false
	}
	switch g.IntN(5) {
	case 0:
		args["src"] = "settings.j2"
		return g.fileModule("template", args)
	case 1:
		args["src"] = "plain"
	case 2:
		args["src"] = "/srv/twins/" + g.oneOf("a", "dir/c")
		args["remote_src"] = true
	default:
		args["content"] = "colour={{ colour }}\n"
	}
	return g.fileModule("copy", args)
}

func (g *generator) editFile() task {
	path := g.path()
	switch g.IntN(6) {
	case 0:
		return g.fileModule("replace", fields{"path": path, "regexp": "^size=.*$", "replace": "size={{ size }}"})
	case 1:
		return g.fileModule("blockinfile", fields{"path": path, "block": g.oneOf(said, "fixed", ""), "create": g.chance(60)})
	case 2:
		return g.fileModule("lineinfile", fields{"path": path, "regexp": "^colour=", "state": "absent"})
	case 3:
		return g.fileModule("lineinfile", fields{"path": path, "line": said, "insertbefore": "BOF", "create": g.chance(60)})
	default:
		return g.fileModule("lineinfile", fields{"path": path, "regexp": "^colour=", "line": "colour={{ colour }}", "create": g.chance(60)})
	}
}

func (g *generator) changePath() task {
	return g.fileModule("file", pick(g,
		fields{"path": g.path(), "state": g.oneOf("absent", "touch", "file")},
		fields{"path": g.path()},
		fields{"path": "/srv/twins/new", "state": g.oneOf("directory", "directory", "absent")},
		fields{"path": "/srv/twins/link", "state": "link", "src": g.oneOf("a", "dir/c"), "force": g.chance(50)},
	))
}

func (g *generator) readFile() task {
	t := pick(g, g.module("stat", fields{"path": g.path()}), g.module("slurp", fields{"src": g.path()}), g.module("shell", "cat "+g.path()))
	t.Register = g.register()
	t.risky = true
	return t
}

// commandOnFile changes a file where no file module sees it.
func (g *generator) commandOnFile() task {
	path := g.path()
	t := pick(g,
		g.module("shell", "echo size={{ number }} >>"+path),
		g.module("command", fields{"cmd": "touch " + path, "creates": path}),
		g.module("command", fields{"cmd": "rm " + path, "removes": path}),
		g.module("command", fields{"cmd": "chmod 664 a", "chdir": "/srv/twins"}),
	)
	t.risky = true
	return t
}
