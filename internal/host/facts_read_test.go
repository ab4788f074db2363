package host

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichFactsATextMayRead(t *testing.T) {
	for text, want := range map[string]string{
		"vars:\n  a: vars/x.yml\nansible_host: h":            "",
		"{{ ansible_date_time.epoch }}":                      "date",
		"when: ansible_local.app.schema < 2":                 "local",
		"{{ ansible_facts.mounts }} {{ ansible_eth0 }}":      "mounts network",
		"{{ ansible_facts['lsb'].id }}":                      "lsb",
		"{{ ansible_facts.get('fqdn', '') }}":                "fqdn",
		"{{ hostvars[groups.a[0]]['ansible_facts']['lvm']}}": "lvm",
		"{{ hostvars.web.ansible_fqdn }}":                    "fqdn",
		"{{ x | map('extract', hostvars, 'ansible_lsb') }}":  "lsb",
		"{{ vars['ansible_processor_' ~ what] }}":            "network processor",
		"{{ vars['ansible_eth' + n] }}":                      "network",
		"{{ vars['ansible_' + interface] }}":                 "all",
		"{{ ansible_facts[interface] }}":                     "all",
		"{{ ansible_facts['eth' ~ n] }}":                     "all",
		"{{ ansible_facts | to_json }}":                      "all",
		"{% for k in ansible_facts.keys() %}":                "all",
		"debug: var=hostvars[inventory_hostname]":            "all",
		"{% for k, v in hostvars[h].items() %}":              "all",
		"{{ hostvars | to_json }}":                           "all",
		"{{ vars | to_json }}":                               "all",
		"debug: {var: vars\n}":                               "all",
		"{{ query('varnames', '.+') }}":                      "all",
	} {
		var set FactSet
		set.AddReadBy(text)
		var parts []string
		for topic := range set.topics {
			parts = append(parts, topic.part)
		}
		slices.Sort(parts)
		if set.IsAll() {
			parts = []string{"all"}
		}
		assert.Equal(t, want, strings.Join(slices.Compact(parts), " "), text)
	}
}
