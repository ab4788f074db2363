package plugins

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/runner/runner/internal/ansible/content"
)

//go:embed python/*.py
var program embed.FS

// request starts a conversation if it has an Operation. Without one, it answers Python's question.
type request struct {
	ID        int             `json:"id"`
	Operation string          `json:"operation,omitempty"`
	Places    [][2]string     `json:"places"`
	Body      json.RawMessage `json:"body,omitempty"`
	Failure   json.RawMessage `json:"failure,omitempty"`
}

// reply is a question from Python or, without one, the end of the conversation.
type reply struct {
	ID       int             `json:"id"`
	Question string          `json:"question"`
	Body     json.RawMessage `json:"body"`
	Error    *exception      `json:"error"`
	Warnings []string        `json:"warnings"`
}

// process is a running Python. It holds many conversations at a time, in each of which the two sides take turns.
type process struct {
	cmd *exec.Cmd
	// home is a private folder with the program, its output and Ansible's temporary files.
	home     string
	requests *os.File
	// first is the conversation for which it was started.
	first *conversation
	// ended is closed once it has gone, and why is set by then.
	ended chan struct{}
	why   error

	mu     sync.Mutex
	talks  map[int]*conversation
	lastID int
	// retired says that it takes no more conversations, and is killed after the last.
	retired bool
}

type conversation struct {
	*process
	id      int
	replies chan reply
}

func start(core content.Core, collectionsPath []string) (*process, error) {
	home, err := os.MkdirTemp("", "runner-plugins-")
	if err != nil {
		return nil, err
	}
	p := &process{home: home, ended: make(chan struct{}), talks: map[int]*conversation{}}
	args := []string{"-X", "utf8", filepath.Join(home, "python", "main.py"), home, filepath.Clean(core.Dir)}
	p.cmd = exec.Command(content.ControllerPython(), append(args, collectionsPath...)...)
	p.cmd.Env = append(os.Environ(), "ANSIBLE_LOCAL_TEMP="+home)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.first = p.open()
	if err := p.launch(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	return p, nil
}

func (p *process) launch() error {
	if err := os.CopyFS(p.home, program); err != nil {
		return err
	}
	output, err := os.Create(filepath.Join(p.home, "output"))
	if err != nil {
		return err
	}
	defer output.Close()
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()
	p.requests = requests
	p.cmd.Stderr = output
	p.cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	if err := p.cmd.Start(); err != nil {
		return errors.Join(err, requests.Close(), replies.Close())
	}
	go p.read(replies)
	go p.wait(replies)
	return nil
}

func (p *process) read(replies *os.File) {
	lines := json.NewDecoder(bufio.NewReader(replies))
	for {
		var next reply
		if lines.Decode(&next) != nil {
			return
		}
		p.mu.Lock()
		talk := p.talks[next.ID]
		p.mu.Unlock()
		if talk != nil {
			talk.replies <- next
		}
	}
}

func (p *process) wait(replies *os.File) {
	_ = p.cmd.Wait() // Its state says how it has ended.
	p.killGroup()
	p.mu.Lock()
	p.retired = true
	p.mu.Unlock()
	p.why = fmt.Errorf("its Python has ended (%s)%s", p.cmd.ProcessState, p.lastWords())
	// Nothing is left that could be lost.
	_, _, _ = p.requests.Close(), replies.Close(), os.RemoveAll(p.home)
	close(p.ended)
}

// lastWords is the end of what Python has printed, in whole lines, so that no secret is cut in half.
func (p *process) lastWords() string {
	const mostLines = 3
	output, _ := os.ReadFile(filepath.Join(p.home, "output"))
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.TrimSuffix(": "+strings.Join(lines[max(0, len(lines)-mostLines):], "\n"), ": ")
}

// killGroup also ends the programs that plug-ins have started.
func (p *process) killGroup() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }

func (p *process) kill() {
	select {
	case <-p.ended:
	default:
		p.killGroup()
		<-p.ended
	}
}

// open is nil if the process is retired.
func (p *process) open() *conversation {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired {
		return nil
	}
	p.lastID++
	talk := &conversation{process: p, id: p.lastID, replies: make(chan reply, 1)}
	p.talks[talk.id] = talk
	return talk
}

// send does not wait, since a Python that hangs reads nothing. If the write fails, Python has ended.
func (c *conversation) send(message request) {
	message.ID = c.id
	line, _ := json.Marshal(message) // It holds only texts, numbers and JSON.
	go func() { _, _ = c.requests.Write(append(line, '\n')) }()
}

// end closes the conversation. One that is abandoned retires the process, since a thread of Python's cannot be stopped.
func (c *conversation) end(abandoned bool) {
	c.mu.Lock()
	delete(c.talks, c.id)
	c.retired = c.retired || abandoned
	isLast := c.retired && len(c.talks) == 0
	c.mu.Unlock()
	if isLast {
		c.kill()
	}
}
