package kubernetes

import (
	"errors"
	"fmt"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubesource"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

// placeError points a mistake in a manifest at the line that the user has to change.
func placeError(c *module.Call, text kubesource.Text, err error) error {
	var invalid *kube.ManifestError
	if !errors.As(err, &invalid) {
		return fmt.Errorf("%s: %w", text.Origin, err)
	}
	if c.Args.Has("src") && !source.IsURL(text.Origin) {
		return source.Errorf(source.Line(text.Origin, invalid.Line), "Invalid manifest", "In document %d: %s.", invalid.Document, invalid.Cause)
	}
	if c.Args.Has("template") {
		file, _ := c.Env.FindTemplate(text.Origin)
		template, _ := c.Env.Files().Text(file)
		if line := source.TemplateLine(string(template), string(source.Normalize(text.Data)), invalid.Line); line > 0 {
			return source.Errorf(source.Line(file, line), "This template renders an invalid manifest",
				"In line %d of the rendered text: %s.", invalid.Line, invalid.Cause)
		}
	}
	return fmt.Errorf("%s: %w", text.Origin, err)
}
