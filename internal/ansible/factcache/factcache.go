// Package factcache keeps hosts' facts between runs, for the setting fact_caching = jsonfile.
//
// runner gathers only the facts that are read, so Ansible could not use its entries. They have a folder of their own.
package factcache

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Cache is the settings fact_caching_connection, fact_caching_prefix and fact_caching_timeout. With no timeout, entries never end.
type Cache struct {
	Dir, Prefix string
	Timeout     time.Duration
}

// Entry is what earlier runs have learnt of a host.
type Entry struct {
	// Gathered says that a play has gathered its facts. Those are not kept, but asked for again when they are read.
	Gathered bool
	// Facts holds what modules and set_fact with cacheable have returned.
	Facts map[string]value.Value
}

// gatheredKey is Ansible's own mark.
const gatheredKey = "_ansible_facts_gathered"

func (c Cache) ownDir() string {
	return filepath.Join(c.Dir, fmt.Sprint("runner-facts-v1-", os.Geteuid()))
}

func (c Cache) ownFile(host string) string {
	return filepath.Join(c.ownDir(), url.PathEscape(c.Prefix+host)+".json")
}

// Read returns the newer of runner's entry and Ansible's. One that has ended, or cannot be read, counts as none.
func (c Cache) Read(host string) Entry {
	var newest fs.FileInfo
	var file string
	// Ansible's name for it changed in 2.19.
	for _, name := range []string{c.ownFile(host), filepath.Join(c.Dir, c.Prefix+host), filepath.Join(c.Dir, c.Prefix+"s1_"+host)} {
		info, err := os.Lstat(name)
		if err != nil || !info.Mode().IsRegular() || !isOurs(info) || c.hasEnded(info) {
			continue
		}
		if newest == nil || info.ModTime().After(newest.ModTime()) {
			newest, file = info, name
		}
	}
	if newest == nil || newest.Size() > source.MaxSize {
		return Entry{}
	}
	text, _ := os.ReadFile(file)
	return parse(string(text))
}

func (c Cache) hasEnded(info fs.FileInfo) bool {
	return c.Timeout > 0 && time.Since(info.ModTime()) > c.Timeout
}

// isOurs matters since the folder is often /tmp, where anyone could leave facts or a link.
func isOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

func parse(text string) Entry {
	all, _ := value.FromJSON(text)
	// Since 2.19, Ansible wraps the facts in a text.
	if payload := all.Field("__payload__"); payload.IsString() {
		all, _ = value.FromJSON(payload.AsString())
	}
	all = untagged(all)
	entry := Entry{Facts: map[string]value.Value{}}
	for key, fact := range all.Entries() {
		entry.Facts[key.Text()] = fact
	}
	_, entry.Gathered = entry.Facts[gatheredKey]
	delete(entry.Facts, gatheredKey)
	return entry
}

// untagged drops the wrappers in which Ansible keeps a value's origin and marks.
func untagged(v value.Value) value.Value {
	if v.Field("__ansible_type").IsString() && !v.Field("value").IsNull() {
		v = v.Field("value")
	}
	if inner := v.Field("__ansible_unsafe"); inner.IsString() {
		return inner
	}
	if !v.IsList() && !v.IsMap() {
		return v
	}
	return v.MapItems(func(_, item value.Value) value.Value { return untagged(item) })
}

// Write replaces runner's entry. It leaves out secrets, which the next run would not know for such.
func (c Cache) Write(host string, entry Entry) error {
	if err := os.MkdirAll(c.ownDir(), 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(c.ownDir())
	if err != nil {
		return err
	}
	if !info.IsDir() || !isOurs(info) {
		return fmt.Errorf("%s is not a folder of this user's", c.ownDir())
	}
	kept := map[string]value.Value{}
	for name, fact := range entry.Facts {
		if fact.IsWhollyKnown() && !fact.HasSecret() {
			kept[name] = fact
		}
	}
	if entry.Gathered {
		kept[gatheredKey] = value.Bool(true)
	}
	return source.WriteBytes(c.ownFile(host), 0o600, value.JSONStyle{AsWritten: true}.Append(nil, value.Object(kept), 0))
}
