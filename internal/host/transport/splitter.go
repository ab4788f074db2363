package transport

import "bytes"

// splitter tells a command's output from the marks among it, as both arrive. A mark is the prefix and the rest of its line.
type splitter struct {
	prefix []byte
	text   func([]byte)
	mark   func(string)
	// held is what may be the start of a mark.
	held []byte
}

func (s *splitter) feed(data []byte) {
	if len(s.held) > 0 {
		data = append(s.held, data...)
	}
	for {
		at := s.indexOfMark(data)
		if at > 0 {
			s.text(data[:at])
		}
		data = data[at:]
		line, rest, whole := bytes.Cut(data, []byte{'\n'})
		if !whole {
			s.held = bytes.Clone(data)
			return
		}
		s.mark(string(line[len(s.prefix):]))
		data = rest
	}
}

// indexOfMark finds the first mark, even one of which only the start is there. With none, it is the length of data.
func (s *splitter) indexOfMark(data []byte) int {
	if at := bytes.Index(data, s.prefix); at >= 0 {
		return at
	}
	for at := max(0, len(data)-len(s.prefix)); at < len(data); at++ {
		if bytes.HasPrefix(s.prefix, data[at:]) {
			return at
		}
	}
	return len(data)
}
