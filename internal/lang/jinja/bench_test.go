package jinja_test

import "testing"

func BenchmarkRender(b *testing.B) {
	for name, text := range map[string]string{
		"a variable": "{{ word }}:{{ count }}",
		"filters": "{{ nodes | selectattr('cpu', 'gt', 4) | map(attribute='name')" +
			" | map('regex_replace', '^', 'x-') | join(',') }}",
		"YAML": "{{ deep | combine(more, recursive=true) | to_nice_yaml(indent=2) | indent(4) }}",
		"a line for each of 10,000 hosts": "{% for h in hosts %}{{ hostvars[h].ip }} {{ h | upper }}" +
			"{{ ',' if not loop.last }}\n{% endfor %}",
		"a map of 10,000 hosts, built up": "{% set d = {} %}{% for h in hosts if h in hostvars %}" +
			"{% if h not in d %}{% set _ = d.update({h: [hostvars[h].ip, hosts | length]}) %}{% endif %}{% endfor %}{{ d | length }}",
	} {
		b.Run(name, func(b *testing.B) {
			s := testScope(b)
			withHosts(s, 10_000)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := s.value(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
