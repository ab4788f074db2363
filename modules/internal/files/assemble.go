package files

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func assembleModule() *module.Module {
	patterns := &module.Patterns{}
	return &module.Module{
		Name:    "assemble",
		Summary: "Joins the files of a folder, in the order of their names, into one file on the host.",
		Args: slices.Concat([]module.Arg{
			module.Path("src", "The folder.").AsRequired(),
			module.Path("dest", "The file.").AsRequired(),
			module.Flag("remote_src", true, "src is on the host. With false, it is looked for in files/."),
			module.Text("delimiter", `A line to put between the files. It may hold escapes such as \n.`),
			patterns.Arg("regexp", "Only the files whose names match are taken."),
			module.Flag("ignore_hidden", false, "Leave out names that start with a dot."),
			module.Flag("follow", false, "If dest is a link, write to the file that it points to."),
			decryptArg(),
		}, fileplan.AttributeArgs(), fileplan.SafetyArgs()),
		Results: append(fileplan.PlacementResults(), "src"),
		NoAsync: true,
		Check:   fileplan.CheckSource,
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan:    func(ctx context.Context, c *module.Call) (module.Plan, error) { return planAssemble(ctx, c, patterns) },
	}
}

func planAssemble(ctx context.Context, c *module.Call, patterns *module.Patterns) (plan module.Plan, err error) {
	wanted := func(name string) bool {
		match, _ := patterns.Search(c.Args.String("regexp"), 0, name)
		return match != nil && (name[0] != '.' || !c.Args.Bool("ignore_hidden"))
	}
	read := localFragments
	if c.Args.Bool("remote_src") {
		read = remoteFragments
	}
	fragments, err := read(ctx, c, wanted)
	if err != nil {
		return plan, err
	}
	at, err := fileplan.Locate(ctx, c, c.Args.String("dest"), c.Args.Bool("follow"))
	if err != nil {
		return plan, err
	}
	delimiter := unescape(c.Args.String("delimiter"))
	// Ansible ends the delimiter with a newline of its own whenever it joins on the control machine.
	if delimiter != "" && (!strings.HasSuffix(delimiter, "\n") || !c.Args.Bool("remote_src")) {
		delimiter += "\n"
	}
	for i := range max(len(fragments)-1, 0) {
		fragments[i] = strings.TrimSuffix(fragments[i], "\n") + "\n"
	}
	content := fileplan.ContentOf([]byte(strings.Join(fragments, delimiter)))
	content.Private = c.Args.Bool("remote_src")
	plan, err = fileplan.PlanReported(ctx, c, at, content, fileplan.WritingOf(c.Args))
	plan.SetText("src", c.Args.String("src"))
	plan.SetText("msg", "OK")
	return plan, err
}

// unescape leaves a backslash that starts no escape as it is.
func unescape(text string) string {
	var out []byte
	for text != "" {
		r, wide, rest, err := strconv.UnquoteChar(text, 0)
		if text[0] != '\\' || err != nil || wide {
			r, rest = rune(text[0]), text[1:]
		}
		out, text = append(out, byte(r)), rest
	}
	return string(out)
}

func remoteFragments(ctx context.Context, c *module.Call, wanted func(string) bool) (fragments []string, err error) {
	dir, err := fileplan.Locate(ctx, c, c.Args.String("src"), true)
	switch {
	case err != nil:
		return nil, err
	case !dir.Exists:
		return nil, module.Missingf("Source (%s) does not exist", dir.Path)
	case !dir.IsDir():
		return nil, fmt.Errorf("%s is not a directory", dir.Path)
	}
	entries, err := fileplan.Entries(ctx, c, dir.Path)
	if err != nil {
		return nil, err
	}
	var reads []module.Probe
	for _, entry := range entries {
		end, err := fileplan.Locate(ctx, c, entry.Path, true)
		if err != nil {
			return nil, err
		}
		if end.IsRegular() && wanted(path.Base(entry.Path)) {
			reads = append(reads, module.Read(end.Path))
		}
	}
	return readAll(ctx, c, reads)
}

// readAll answers probes in one round trip.
func readAll(ctx context.Context, c *module.Call, probes []module.Probe) (texts []string, err error) {
	if len(probes) == 0 {
		return nil, nil
	}
	if err := c.Host.Prefetch(ctx, probes...); err != nil {
		return nil, err
	}
	for _, probe := range probes {
		text, err := c.ReadText(ctx, probe)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func localFragments(_ context.Context, c *module.Call, wanted func(string) bool) (fragments []string, err error) {
	dir, err := c.Env.FindFile(c.Args.String("src"))
	if err != nil {
		return nil, err
	}
	read := c.Env.ReadFile
	if !decrypts(c.Args) {
		read = c.Env.Files().Bytes
	}
	entries, err := c.Env.Files().ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := fileplan.Child(dir, entries[i].Name())
		if info, errStat := c.Env.Files().Stat(name); errStat == nil && info.Mode().IsRegular() && wanted(entries[i].Name()) {
			var data []byte
			data, err = read(name)
			fragments = append(fragments, string(data))
		}
	}
	return fragments, err
}
