package inventory

import "fmt"

const (
	maxHosts       = 100_000
	maxMentions    = 20 * maxHosts
	maxGroups      = 50_000
	maxGroupDepth  = 100
	maxFolderDepth = 20
	maxProblems    = 50
)

var (
	errTooManyHosts = fmt.Errorf("too many hosts. The limit is %d", maxHosts)
	errDeepFolders  = fmt.Errorf("folders are nested more than %d deep. A link may lead back up", maxFolderDepth)
)

// pastLimit reports whether reading has to stop. The first time, it blames the line that was just read.
func (l *loader) pastLimit(file string, line int) bool {
	var err error
	switch {
	case l.stopped:
		return true
	case l.ctx.Err() != nil:
		err = l.ctx.Err()
	case len(l.hosts) > maxHosts:
		err = errTooManyHosts
	case l.placed > maxMentions:
		err = fmt.Errorf("hosts are named too often. The limit is %d times in all", maxMentions)
	case len(l.groups) > maxGroups:
		err = fmt.Errorf("too many groups. The limit is %d", maxGroups)
	case l.deepest > maxGroupDepth:
		err = fmt.Errorf("groups are nested too deeply. The limit is %d levels", maxGroupDepth)
	}
	l.fail(file, line, err)
	l.stopped = err != nil || l.hasTooManyProblems()
	return l.stopped
}

func (l *loader) hasTooManyProblems() bool {
	return len(l.problems) >= maxProblems && l.problems.Err() != nil
}
