package engine

import (
	"errors"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// callEnv implements modules.Env, and the wider one that the built-in modules ask it for.
// on is the host that the task runs on, which gives the cluster.
type callEnv struct {
	view, on *view
	mu       sync.Mutex
}

func (e *callEnv) Variable(name string) (cty.Value, error) {
	from := e.view
	if name == "kubeconfig" || name == "kube_context" {
		from = e.on
	}
	v, err := from.scope().Variable(name)
	if undefined := new(value.Undefined); errors.As(err, &undefined) && undefined.Variable == name {
		return value.Null(), nil
	}
	return v, err
}

func (e *callEnv) Template(name string) ([]byte, error) { return e.view.scope().Template(name) }
func (e *callEnv) FindFile(name string) (string, error) {
	return e.view.env.Files.Find(e.view.Dirs("files"), name)
}
func (e *callEnv) ReadFile(path string) ([]byte, error) { return e.view.env.ReadFile(path) }
func (e *callEnv) Files() *source.Files                 { return e.view.env.Files }
func (e *callEnv) Secrets() modules.Secrets             { return e.view.env.Secrets }
func (e *callEnv) SecretSet() *secret.Set               { return e.view.env.Secrets }
func (e *callEnv) Notice(message string)                { e.view.emit(Event{Kind: NoticeEvent, Msg: message}) }
func (e *callEnv) Warn(message string)                  { e.view.emit(Event{Kind: WarningEvent, Msg: message}) }
func (e *callEnv) Epoch() int64                         { return e.view.clock.Now() }
func (e *callEnv) Cluster() (file, context string) {
	return e.view.options.Kubeconfig, e.view.options.Context
}

func (e *callEnv) Progress(message string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.view.progress(message)
}

func (e *callEnv) IsLocal() bool {
	local, _ := e.on.isLocal()
	return local
}

func (e *callEnv) Image(reference string) (string, error) {
	image, _ := e.view.scope().Function("image")
	v, err := image([]cty.Value{cty.StringVal(reference)}, nil)
	return value.Text(v), err
}

func (e *callEnv) Manifest(text inspect.Manifest) {
	if w := e.view.walk; w != nil && !e.view.quiet {
		w.preview.Manifests = append(w.preview.Manifests, text)
	}
}

func (e *callEnv) Unrendered() { e.view.walk.noteUnrendered(e.view) }
