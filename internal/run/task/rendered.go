package task

// rendered shows a template's text to a run that wants to see it, and passes it on.
func (e *moduleEnv) rendered(name string, text []byte, err error) ([]byte, error) {
	if run, ok := e.Run.(interface{ Rendered(string, []byte) }); ok && err == nil {
		run.Rendered(name, text)
	}
	return text, err
}
