package value

import (
	"fmt"
	"slices"
	"strings"
)

// CheckName refuses what Ansible does not take as the name of a variable.
func CheckName(name Value) error {
	text := name.AsString()
	isOther := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	if text == "" || strings.ContainsFunc(text, isOther) || text[0] <= '9' ||
		slices.Contains([]string{"true", "false", "none", "True", "False", "None", "not"}, text) {
		return fmt.Errorf("invalid variable name %s. Use letters, digits and underscores, and start with no digit", name.Shown())
	}
	return nil
}
