package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/modules/internal/moduletest"
)

// Most edits are compared with Ansible's in tests/. These are the refusals, and the cases where the two differ on purpose.
func TestEdits(t *testing.T) {
	line, block, replace := lineinfileModule(), blockinfileModule(), replaceModule()
	for _, c := range []struct {
		module               *module.Module
		args, before, wanted string
	}{
		{replace, `regexp: '^(workers=).*', replace: '\18'`, "workers=2\n", "error: group"},
		{line, `regexp: '^(workers=).*', line: '\18', backrefs: true`, "workers=2\n", "error: group"},
		{replace, `regexp: '^(workers=).*', replace: '\g<1>8'`, "workers=2\n", "workers=8\n"},
		{replace, `regexp: '(?<=a)b(?!c)', replace: x`, "ab abc \xff\n", "ax abc \xff\n"},
		{replace, `regexp: '^[[:space:]]+'`, " \ta\n", "a\n"},
		{replace, `regexp: a, replace: x, after: '(?i)START|begin', before: end`, "a start a end a", "a start x end a"},
		{replace, `regexp: '1$', replace: "2\n3"`, "a=1\r\nb\r\n", "a=2\r\n3\r\nb\r\n"},
		{replace, `regexp: '\r$'`, "a\r\nb\r\n", "a\nb\n"},
		{line, `regexp: '^a=1$', line: a=2`, "a=1\r\nb\r\n", "a=2\r\nb\r\n"},
		{line, `line: b`, "a\nb\r\n", "a\nb\r\n"},
		{line, `line: c, insertafter: b`, "a\nb", "a\nb\nc\n"},
		{line, `line: "a\nb"`, "a\nb\n", "a\nb\n"},
		{line, `line: é, encoding: utf-16-le`, "a\x00\n\x00", "a\x00\n\x00\xe9\x00\n\x00"},
		{line, `line: €, encoding: latin-1`, "", "error: a character that latin-1 lacks"},
		{line, `line: a, regexp: a, search_string: a`, "", "error: only one of regexp and search_string"},
		{block, `block: new, marker: "#{mark}"`, "#BEGIN\r\nold\r\n#END\r\nx\n", "#BEGIN\nnew\n#END\nx\n"},
		{block, `block: new, marker: "#"`, "", "error: must contain {mark}"},
	} {
		plan, problem := moduletest.Host{Files: map[string]string{"/f": c.before}}.Do(t, c.module, "path: /f, "+c.args)
		if want, isError := strings.CutPrefix(c.wanted, "error: "); isError {
			assert.Contains(t, problem, want, c.args)
		} else if assert.Empty(t, problem, c.args) && assert.Equal(t, c.wanted != c.before, plan.Changed, c.args) && plan.Changed {
			assert.Equal(t, c.wanted, string(plan.Files[0].Content), c.args)
		}
	}
}

func TestArchiveSelection(t *testing.T) {
	for _, c := range []struct{ args, tar, zip string }{
		{`exclude: "*.md"`, "app/lib/cache/x app/run", "app/lib/cache/x app/run"},
		{`exclude: cache`, "app/README.md app/run", "app/README.md app/lib/cache/x app/run"},
		{`exclude: ["*/cache/*", app/run]`, "app/README.md", "app/README.md"},
		{`include: app/lib/, strip_components: 2`, "cache/x", "cache/x"},
		{`extra_opts: [--strip, "1", --exclude=*.md]`, "lib/cache/x run", "lib/cache/x run"},
		{`extra_opts: [--transform, 's/.*\///']`, "README.md x run", "README.md x run"},
		{`extra_opts: ['--xform=s,^\(a\)P+*p,\1-&,i'], include: app/run`, "a-app/run", "a-app/run"},
		{`extra_opts: -j`, "README.md x run", "README.md x run"},
	} {
		for _, format := range []struct {
			anyDepth bool
			want     string
		}{{true, c.tar}, {false, c.zip}} {
			selection, err := newSelection(moduletest.Args(t, unarchiveModule(&sourceCache{}), c.args))
			require.NoError(t, err)
			selection.anyDepth = format.anyDepth
			var placed []string
			for _, name := range []string{"app/README.md", "app/lib/cache/x", "app/run"} {
				name, err := selection.place(name)
				require.NoError(t, err)
				placed = append(placed, module.Only(name != "", name)...)
			}
			assert.Equal(t, format.want, strings.Join(placed, " "), c.args)
		}
	}
	for _, name := range []string{"../a", "/a", "a/../b"} {
		_, err := (&selection{strip: 1}).place(name)
		assert.ErrorContains(t, err, "outside the destination", name)
	}
	_, err := newSelection(moduletest.Args(t, unarchiveModule(&sourceCache{}), `extra_opts: --transform=s/a/b/2`))
	assert.ErrorContains(t, err, "--transform s/a/b/2 is not supported")
}

func TestFindFilter(t *testing.T) {
	file := fileplan.Target{Path: "/d/a11.log", Info: transport.Info{Exists: true, Mode: 0o640, Size: 2048, MTime: 1000, ATime: 1 << 40}}
	for args, want := range map[string]bool{
		`patterns: "*.txt,*.log"`: true, `patterns: ["*.txt,*.log"]`: false, `patterns: 'a1{1,2}\.', use_regex: true`: true,
		`patterns: log, use_regex: true`: false, `excludes: "x,a*"`: false, `size: 2K`: true, `size: -1k`: false, `age: 1w`: true,
		`age: 1w, age_stamp: atime`: false, `mode: "u=rw,g=r"`: true, `mode: "0044"`: false, `mode: "0044", exact_mode: false`: true,
	} {
		filter, err := newFindFilter(&module.Patterns{}, moduletest.Args(t, findModule(), args))
		require.NoError(t, err)
		filter.now = 2e9
		got, err := filter.wantsEntry(file)
		require.NoError(t, err)
		assert.Equal(t, want, got, args)
	}
}

func TestAFractionBelongsToOneTimeOfOneFile(t *testing.T) {
	known := parseFractions("1 2 10 20 30 1970-01-01 00:00:10.500000000 +0000 1970-01-01 00:00:20.250000000 +0000 " +
		"1970-01-01 00:00:30.125000000 +0000\nstat: gone\n")
	fields := statFields(fileplan.Target{Info: transport.Info{Dev: 1, Inode: 2, ATime: 10, MTime: 20, CTime: 31}}, known)
	assert.Equal(t, []float64{10.5, 20.25, 31}, []float64{fields["atime"].AsFloat(), fields["mtime"].AsFloat(), fields["ctime"].AsFloat()})
}

func TestAgeGoesByTheClockOfTheHost(t *testing.T) {
	host := moduletest.Host{Files: map[string]string{"/d/": "", "/d/f": ""}}
	for now, want := range map[string]string{"3599": "0", "3600": "1"} {
		host.Queries = map[string]string{"date +%s": now}
		plan, problem := host.Do(t, findModule(), "paths: /d, age: 1h")
		require.Empty(t, problem)
		assert.Equal(t, want, plan.Values["matched"].Text())
	}
}

func TestADamagedArchiveIsRefused(t *testing.T) {
	files := fstest.MapFS{"f": {Data: []byte("intact")}}
	var tarred, zipped bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&tarred, gzip.NoCompression)
	tarWriter := tar.NewWriter(compressor)
	require.NoError(t, errors.Join(tarWriter.AddFS(files), tarWriter.Close(), compressor.Close()))
	zipWriter := zip.NewWriter(&zipped)
	entry, err := zipWriter.CreateHeader(&zip.FileHeader{Name: "f", Method: zip.Store})
	require.NoError(t, err)
	_, err = entry.Write(files["f"].Data)
	require.NoError(t, errors.Join(err, zipWriter.Close()))

	read := func(archive string) error {
		u := &unpacker{selection: &selection{}, index: map[string]int{}}
		return u.read(strings.NewReader(archive), int64(len(archive)))
	}
	assert.NoError(t, read(tarred.String()+strings.Repeat("\x00", 512)))
	for _, archive := range []string{tarred.String(), zipped.String()} {
		assert.NoError(t, read(archive))
		assert.ErrorContains(t, read(strings.Replace(archive, "intact", "broken", 1)), "checksum")
	}
}
