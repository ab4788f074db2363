package twins

// There are few paths and few texts, so that a task often finds what another has left.

func (g *generator) path() string {
	return "/srv/twins/" + g.oneOf("a", "a", "a", "b", "b", "dir/c", "dir/c", "new/d", "link")
}

// ownPath belongs to whichever user a task runs as.
const ownPath = "~/notes"

func (g *generator) fileModule(module string, args fields) task {
	if g.chance(30) {
		args["mode"] = g.oneOf("0644", "0666", "0666", "0600", "g+w", "u=rwX,go=rX")
	}
	t := g.module(module, args)
	t.CheckMode = g.chance(6)
	t.risky = true
	return t
}

func (g *generator) addOwner(args fields) {
	if g.chance(20) {
		args["owner"] = g.oneOf("ann", "root")
	}
	if g.chance(12) {
		args["group"] = "red"
	}
}

// contentModule writes the user's own file, or a shared one as root. The package's comment says why.
func (g *generator) contentModule(module, pathArg string, args fields) task {
	if g.chance(45) {
		args[pathArg] = ownPath
		return g.fileModule(module, args)
	}
	args[pathArg] = g.path()
	g.addOwner(args)
	t := g.fileModule(module, args)
	t.needsRoot = true
	if args[pathArg] == "/srv/twins/link" && pathArg == "path" {
		delete(args, "mode")
		delete(args, "owner")
		delete(args, "group")
	}
	return t
}

func (g *generator) writeFile() task {
	args := fields{}
	if g.chance(15) {
		args["force"] = false
	}
	switch g.IntN(5) {
	case 0:
		args["src"] = "settings.j2"
		return g.contentModule("template", "dest", args)
	case 1:
		args["src"] = "plain"
	case 2:
		args["src"] = "/srv/twins/" + g.oneOf("a", "dir/c")
		args["remote_src"] = true
	default:
		args["content"] = "colour={{ colour }}\n"
	}
	return g.contentModule("copy", "dest", args)
}

func (g *generator) editFile() task {
	create := g.chance(70)
	switch g.IntN(6) {
	case 0:
		return g.contentModule("replace", "path", fields{"regexp": "^size=.*$", "replace": "size={{ size }}"})
	case 1:
		return g.contentModule("blockinfile", "path", fields{"block": g.oneOf(said, "fixed", ""), "create": create})
	case 2:
		return g.contentModule("lineinfile", "path", fields{"regexp": "^colour=", "state": "absent"})
	case 3:
		return g.contentModule("lineinfile", "path", fields{"line": said, "insertbefore": "BOF", "create": create})
	default:
		return g.contentModule("lineinfile", "path", fields{"regexp": "^colour=", "line": "colour={{ colour }}", "create": create})
	}
}

func (g *generator) changePath() task {
	args := pick(g,
		fields{"path": g.path(), "state": g.oneOf("absent", "touch", "file")},
		fields{"path": g.path()},
		fields{"path": "/srv/twins/new", "state": g.oneOf("directory", "directory", "absent")},
		fields{"path": "/srv/twins/link", "state": "link", "src": g.oneOf("a", "dir/c"), "force": g.chance(50)},
	)
	g.addOwner(args)
	return g.fileModule("file", args)
}

func (g *generator) readFile() task {
	path := g.oneOf(g.path(), g.path(), ownPath)
	t := pick(g, g.module("stat", fields{"path": path}), g.module("slurp", fields{"src": path}), g.module("shell", "cat "+path))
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
