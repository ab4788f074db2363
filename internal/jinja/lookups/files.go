package lookups

import (
	"strings"

	"github.com/runner/runner/internal/jinja/syntax"
	"github.com/runner/runner/internal/python"
	"github.com/runner/runner/internal/value"
)

// read returns the file that name means on the search path. What a vault holds is a secret.
func read(c Controller, name string) (value.Value, error) {
	path, err := c.Files().Find(c.Dirs("files"), name)
	if err != nil {
		return value.Null(), err
	}
	data, err := c.Files().Bytes(path)
	return value.String(string(data)), err
}

func file(c Controller) *python.Function {
	return perText("rstrip= lstrip=", func(name string, a *python.Args) (value.Value, error) {
		content := python.Must(read(c, name))
		text := content.AsString()
		if a.Flag("lstrip") {
			text = strings.TrimLeftFunc(text, python.IsSpace)
		}
		if a.FlagOr("rstrip", true) {
			text = strings.TrimRightFunc(text, python.IsSpace)
		}
		return content.Like(value.String(text)), nil
	})
}

func unvault(c Controller) *python.Function {
	return perText("", func(name string, _ *python.Args) (value.Value, error) { return read(c, name) })
}

func template(c Controller) *python.Function {
	return perText("template_vars= convert_data= jinja2_native= **settings", func(name string, a *python.Args) (value.Value, error) {
		options := syntax.Defaults()
		for setting, v := range a.Keywords.Entries() {
			if err := options.Set(setting.Text(), v.Text()); err != nil {
				return v, err
			}
		}
		return c.Template(python.Must(c.Files().Find(c.Dirs("templates"), name)), options, a.Value("template_vars"))
	})
}
