package event

// Forgive counts a host's failures so far as ignored, after clear_host_errors.
func (l *Log) Forgive(host string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.recap.Hosts[host]
	if own == nil {
		return
	}
	failed, unreachable := own.Failed, own.Unreachable
	for _, c := range []*Counts{own, &l.recap.Counts} {
		c.Failed, c.Unreachable = c.Failed-failed, c.Unreachable-unreachable
		c.OK, c.Ignored = c.OK+failed+unreachable, c.Ignored+failed+unreachable
	}
}
