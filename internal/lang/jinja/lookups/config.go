package lookups

import (
	"errors"
	"fmt"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// setting is the lookup config. A name that runner does not know is an error despite on_missing, since Ansible may know it.
func setting(c Controller) *python.Function {
	return perText("on_missing= plugin_type= plugin_name= show_origin=", func(name string, a *python.Args) (value.Value, error) {
		if a.Has("plugin_type") || a.Has("plugin_name") || a.Flag("show_origin") {
			return value.Null(), errors.New("the options plugin_type, plugin_name and show_origin are not supported")
		}
		v, known := c.Settings().Lookup(name)
		if !known {
			return v, fmt.Errorf("runner does not know the setting %s. %s", name, source.SuggestOrList(name, c.Settings().LookupNames()))
		}
		return v, nil
	})
}
