package python

import "github.com/runner/runner/internal/value"

const formerBool textKind = "str"

// AsFormerBool marks a text such as "no" that set_fact sets. Before Ansible 2.19, it would have become true or false.
func AsFormerBool(v value.Value) value.Value { return v.Like(value.Spelled(v.AsString(), formerBool)) }

// IsFormerBool reports whether AsFormerBool has made v.
func IsFormerBool(v value.Value) bool { return v.Meaning() == formerBool }
