package system

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func alternativesModule() *module.Module {
	return &module.Module{
		Name:    "alternatives",
		Aliases: []string{"community.general.alternatives"},
		Summary: "Adds, chooses or removes one of the programs that a name such as editor may stand for, with update-alternatives.",
		Args: []module.Arg{
			module.Word("name", "The name.").AsRequired(),
			module.Path("path", "The program."),
			module.Word("family", "On Red Hat's systems, the family of programs to choose."),
			module.Path("link", "The link that leads to the chosen program. A name that is new needs it."),
			module.Number("priority", "The program's priority; for a new one, by default 50."),
			module.Choice("state", "present only adds it; auto also leaves the choice to the priorities.", "selected", "present", "auto",
				"absent"),
			module.Arg{
				Name: "subcommands", Aliases: []string{"slaves"}, Type: schema.ListOf(schema.MapOf(schema.String())),
				Doc: "The links that follow the choice, each with name, path and link.",
			}.WithCheck(func(v value.Value) error {
				for _, item := range v.Items() {
					if one := module.Args(item.Fields()); item.Len() != 3 || !one.Has("name") || !one.Has("path") || !one.Has("link") {
						return errors.New("each must have name, path and link, and nothing else")
					}
				}
				return nil
			}),
		},
		Check: func(c *module.Call) error {
			if !c.Args.Has("path") && !c.Args.Has("family") {
				return errors.New("give path or family")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe { return []module.Probe{alternativesProbe(c.Args)} },
		Plan:   planAlternatives,
	}
}

func alternativesProbe(a module.Args) module.Probe {
	return module.Query("update-alternatives", "--display", a.String("name"))
}

// alternative has the path of each follower, by its name.
type alternative struct {
	priority, family string
	followers        map[string]string
}

// alternatives is what --display says. Red Hat's names no links.
type alternatives struct {
	manual        bool
	link, current string
	followerLinks map[string]string
	byPath        map[string]alternative
}

var (
	alternativeLine = regexp.MustCompile(`^(/.*) - (?:family (\S+) )?priority (-?\d+)`)
	followerLine    = regexp.MustCompile(`^\s+(?:slave|follower) (\S+?)(:| is) (.*)`)
	linkLine        = regexp.MustCompile(`^\s+link \S+ is (/.*)`)
)

func parseAlternatives(text string) alternatives {
	first, _, _ := strings.Cut(text, "\n")
	all := alternatives{manual: strings.Contains(first, " manual"), followerLinks: map[string]string{}, byPath: map[string]alternative{}}
	last := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		if _, current, found := strings.Cut(line, "link currently points to "); found {
			all.current = current
		} else if match := linkLine.FindStringSubmatch(line); match != nil {
			all.link = match[1]
		} else if match := alternativeLine.FindStringSubmatch(line); match != nil {
			last = map[string]string{}
			all.byPath[match[1]] = alternative{match[3], match[2], last}
		} else if match := followerLine.FindStringSubmatch(line); match != nil && match[2] != ":" {
			all.followerLinks[match[1]] = match[3]
		} else if match != nil && match[3] != "(null)" {
			last[match[1]] = match[3]
		}
	}
	return all
}

// installing is the arguments that add or correct the program, or nil if it is as it should be.
func (all alternatives) installing(a module.Args) []string {
	have, known := all.byPath[a.String("path")]
	paths, links := have.followers, maps.Clone(all.followerLinks)
	differs := !known || a.Has("priority") && a.String("priority") != have.priority
	if a.Has("subcommands") {
		paths = map[string]string{}
		for _, item := range a["subcommands"].Items() {
			name, link := item.Field("name").Text(), item.Field("link").Text()
			if links[name] != "" && links[name] != link {
				differs = true
			}
			paths[name], links[name] = item.Field("path").Text(), link
		}
	}
	if !a.Has("path") || !differs && maps.Equal(paths, have.followers) {
		return nil
	}
	words := []string{"--install", cmp.Or(a.String("link"), all.link), a.String("name"), a.String("path"),
		cmp.Or(a.String("priority"), have.priority, "50")}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		words = append(words, module.Only(links[name] != "", "--slave", links[name], name, paths[name])...)
	}
	return append(words, option(a, "family", "--family", "")...)
}

func planAlternatives(ctx context.Context, c *module.Call) (module.Plan, error) {
	shown, err := c.ReadText(ctx, alternativesProbe(c.Args))
	if err != nil {
		return module.Plan{}, err
	}
	all := parseAlternatives(shown)
	var install []string
	if c.Args.String("state") != "absent" {
		install = all.installing(c.Args)
	}
	if install != nil {
		err = all.checkInstallable(ctx, c)
	}
	var commands []module.Command
	for _, words := range [][]string{install, all.choosing(c.Args)} {
		if words != nil {
			commands = append(commands, module.Argv(append([]string{"update-alternatives"}, words...)...))
		}
	}
	if err != nil {
		return module.Plan{}, err
	}
	return c.Running(module.Plan{}, commands), nil
}

func (all alternatives) checkInstallable(ctx context.Context, c *module.Call) error {
	program, err := fileplan.Locate(ctx, c, c.Args.String("path"), true)
	switch {
	case err != nil:
		return err
	case !program.Exists:
		return module.Missingf("%s does not exist", c.Args.String("path"))
	case !c.Args.Has("link") && all.link == "":
		return errors.New("link is required, since the host does not say where the link of " + c.Args.String("name") + " is")
	}
	return nil
}

// choosing is the arguments that select or remove the program, or nil if the choice is as it should be.
func (all alternatives) choosing(a module.Args) []string {
	name, path, state := a.String("name"), a.String("path"), a.String("state")
	_, known := all.byPath[path]
	isCurrent := path != "" && all.current == path
	isCurrentFamily := a.Has("family") && all.byPath[all.current].family == a.String("family")
	switch {
	case state == "absent" && known:
		return []string{"--remove", name, path}
	case state == "selected" && !isCurrent && !isCurrentFamily:
		return []string{"--set", name, cmp.Or(path, a.String("family"))}
	case state == "auto" && all.manual:
		return []string{"--auto", name}
	}
	return nil
}
