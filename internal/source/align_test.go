package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTemplateLine(t *testing.T) {
	const template = `{# Two
   lines #}
{% for name in names %}
---
kind: ConfigMap
metadata:
  name: {{ name }}
{% if labelled %}
  labels:
    name: {{ name }}
{% endif %}
data:
  {{ more | to_yaml | indent(2) }}
  text: {{ text }}
{% endfor %}
---
kind: Secret
metadata:
  name: {{ names
    | first }}
{% include "rest.tpl" %}
`
	const rendered = `---
kind: ConfigMap
metadata:
  name: a
data:
  x: 1
  y: [
  text: one
two
---
kind: ConfigMap
metadata:
  name: b
data:
  x: 1
  text: three
---
kind: Secret
metadata:
  name: a
type: Opaque
`
	for i, want := range []int{4, 5, 6, 7, 12, 13, 13, 14, 14, 4, 5, 6, 7, 12, 13, 14, 16, 17, 18, 19, 21} {
		assert.Equal(t, want, TemplateLine(template, rendered, i+1), "line %d", i+1)
	}
	assert.Zero(t, TemplateLine("", rendered, 1))
	assert.Zero(t, TemplateLine(template, rendered, 100))
}
