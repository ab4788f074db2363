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
	"github.com/runner/runner/internal/lang/signature"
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
			signature.Refuse(keep(c, source.Join(playbookDir(c), name), &h))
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
	characters, length := alphabet(s["chars"]), s.number("length", 20)
	if characters == "" || length > 1<<16 {
		signature.Refuse(errors.New("chars must name some characters, and length be at most 65536"))
	}
	seed := value.Null()
	if !s["seed"].IsNull() {
		seed = value.String(s.text("seed", ""))
	}
	return python.Must(python.NewRandom(seed)).Text(characters, length)
}

// alphabet reads the option chars: a list, or a text with commas, of characters and of Python's names for sets of them.
func alphabet(chars value.Value) (characters string) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper, "digits": digits,
		"hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8], "punctuation": "!#$%&()*+,-./:;<=>?@[\\]^_`{|}~",
	}
	if chars.IsNull() {
		return lower + upper + digits + ".,:-_"
	}
	sets := chars.Texts()
	if sets == nil {
		sets = strings.Split(chars.Text(), ",")
		if strings.Contains(chars.Text(), ",,") {
			characters = ","
		}
	}
	for _, set := range sets {
		characters += cmp.Or(named[set], strings.NewReplacer(`"`, "", `'`, "").Replace(set))
	}
	return characters
}

// keep replaces h's parts with those that the file has, and writes the file if it lacks any.
// Hosts ask at the same time and must get one password, so the folder is locked meanwhile.
func keep(c Controller, file string, h *filters.PasswordHash) error {
	signature.Refuse(os.MkdirAll(filepath.Dir(file), 0o700))
	folder := python.Must(os.Open(filepath.Dir(file)))
	defer folder.Close()
	signature.Refuse(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		kept, rest, salted := strings.Cut(strings.TrimRightFunc(string(data), python.IsSpace), " salt=")
		h.Password = kept
		if salted {
			salt, ident, _ := strings.Cut(rest, " ident=")
			h.Salt, h.Ident = salt, cmp.Or(ident, h.Ident)
		}
		if salted || h.Scheme == "" {
			return nil
		}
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
