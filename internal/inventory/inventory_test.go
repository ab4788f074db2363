package inventory

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fromINI(text string) (*Inventory, error) {
	l := &loader{Inventory: newInventory(), ctx: context.Background()}
	l.ini("hosts", []byte(text), false)
	l.settle()
	return l.Inventory, l.problems.Err()
}

const sample = "[web]\nw[01:03]:22 a='[1, \"x\"]'\n[db]\nd1\n[2001:db8::1]:22\n" +
	"[prod:children]\nweb\n[prod]\nd1\n[web:vars]\nb = {'c': (1,)}\n"

func TestPatterns(t *testing.T) {
	inv, err := fromINI(sample)
	require.NoError(t, err)
	for pattern, want := range map[string]string{
		"web:db": "w01 w02 w03 d1 2001:db8::1", "!web,&prod": "d1", "db:&prod": "d1", "web[0]": "w01",
		"web[-1]": "w03", "web[0:1]": "w01 w02",
		"web[1:]": "w02 w03", "web[7]": "", "w*:!w02": "w01 w03", "~w0[12]": "w01 w02", "2001:db8::1": "2001:db8::1",
		"localhost": "localhost", "prod": "d1 w01 w02 w03",
		"web | first": "w01 w02 w03", "web\t!w02 : d1": "w01 w03 d1", "web w01, d1": "d1",
	} {
		hosts, _, err := inv.Match(pattern)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(hosts, " "), pattern)
	}
}

func TestINIMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"h[0:999999999]": "hosts:1: Too many hosts", "\nh[3:1]": "hosts:2: The range [3:1] runs backwards",
		"h a = 1": "no spaces around =", "[a b]": "Invalid section",
		"[a:children]\nb\n[b:children]\na": "a -> b -> a", "[a:vars]\nx=1": `Unknown group "a"`,
		"[a:var]": `Did you mean "vars"`, "h a='1": "never closed", "h:port": "Invalid port",
	} {
		_, err := fromINI(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzINI(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		inv, err := fromINI(text)
		require.True(t, err != nil || len(inv.Hosts()) == len(inv.hosts))
	})
}

func FuzzPattern(f *testing.F) {
	inv, _ := fromINI(sample)
	f.Add("web[0:1]:&prod,!~d.*")
	f.Fuzz(func(t *testing.T, pattern string) {
		hosts, _, _ := inv.Match(pattern)
		for _, name := range hosts {
			_, ok := inv.Host(name)
			require.True(t, ok)
		}
	})
}
