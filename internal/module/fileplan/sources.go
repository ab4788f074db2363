package fileplan

import (
	"io"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/vault"
)

// CheckSource refuses a src that is not on the control machine.
func CheckSource(c *module.Call) (err error) {
	if c.Args.Has("src") && !c.Args.Bool("remote_src") {
		_, err = c.Env.FindFile(c.Args.String("src"))
	}
	return err
}

// StartsAsVault reports whether a file is encrypted, without reading all of it.
func StartsAsVault(open func() (io.ReadCloser, error)) bool {
	file, err := open()
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 32))
	return vault.IsEncrypted(start)
}
