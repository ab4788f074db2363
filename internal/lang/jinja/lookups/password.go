package lookups

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// password returns the password in a file, and makes both if there is none.
func password(c Controller) *python.Function {
	const options = "length= chars= seed= encrypt= ident="
	return acting(c, options, func(term string, a *python.Args) ([]value.Value, error) {
		name, s := inlineAfterPath(term, options, a)
		h := filters.PasswordHash{Password: newPassword(s), Scheme: s.text("encrypt", ""), Ident: s.text("ident", "")}
		h.Salt = h.NewSalt(0)
		if name != os.DevNull {
			python.Must(0, keep(c, source.Join(playbookDir(c), name), &h))
		}
		result := secretly(c, h.Password)
		if h.Scheme != "" {
			result = secretly(c, python.Must(h.Sum()))
		}
		return []value.Value{result}, nil
	})
}

func secretly(c Controller, text string) value.Value {
	if mark, ok := c.Function("sensitive"); ok {
		return python.Must(mark([]value.Value{value.String(text)}, nil))
	}
	return value.String(text)
}

func newPassword(s settings) string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper, "digits": digits,
		"hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8], "punctuation": "!#$%&()*+,-./:;<=>?@[\\]^_`{|}~",
	}
	sets, alphabet := s["chars"].Texts(), ""
	if s["chars"].IsNull() {
		sets = []string{"ascii_letters", "digits", ".,:-_"}
	} else if sets == nil {
		if sets = strings.Split(s["chars"].Text(), ","); strings.Contains(s["chars"].Text(), ",,") {
			alphabet = ","
		}
	}
	for _, set := range sets {
		alphabet += cmp.Or(named[set], strings.NewReplacer(`"`, "", `'`, "").Replace(set))
	}
	seed, length := value.Null(), s.number("length", 20)
	if alphabet == "" || length > 1<<16 {
		python.Must(0, errors.New("chars must name some characters, and length be at most 65536"))
	} else if !s["seed"].IsNull() {
		seed = value.String(s.text("seed", ""))
	}
	return python.Must(python.NewRandom(seed)).Text(alphabet, length)
}

// keep replaces h's parts with those that the file has, and writes the file if it lacks any.
// Hosts ask at the same time and must get one password, so the folder is locked meanwhile.
func keep(c Controller, file string, h *filters.PasswordHash) error {
	python.Must(0, os.MkdirAll(filepath.Dir(file), 0o700))
	folder := python.Must(os.Open(filepath.Dir(file)))
	defer folder.Close()
	python.Must(0, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))
	data, err := os.ReadFile(file)
	if err == nil {
		var salted bool
		var rest string
		if h.Password, rest, salted = strings.Cut(strings.TrimRightFunc(string(data), python.IsSpace), " salt="); salted {
			salt, ident, _ := strings.Cut(rest, " ident=")
			h.Salt, h.Ident = salt, cmp.Or(ident, h.Ident)
		}
		if salted || h.Scheme == "" {
			return nil
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	line := h.Password
	if h.Scheme != "" {
		line += " salt=" + h.Salt
	}
	if h.Scheme == "bcrypt" {
		line += " ident=" + cmp.Or(h.Ident, "2b")
	}
	defer c.Acted()
	return source.WriteBytes(file, 0o600, []byte(line+"\n"))
}
