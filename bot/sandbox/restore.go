package sandbox

import (
	"slices"
	"strconv"
)

// Restore puts messages back as Messages gave them in an earlier workspace, with their timestamps.
// The bot hears nothing of it, and the files' bytes are not restored.
func (s *Slack) Restore(messages []Message) {
	defer s.edit()()
	for _, m := range messages {
		m.Files = slices.Clone(m.Files)
		s.messages[m.Channel] = append(s.messages[m.Channel], &m)
		for _, file := range m.Files {
			s.files[file.ID] = &storedFile{File: file, completed: true, shown: &m}
			serial, _ := strconv.Atoi(file.ID[1:]) // newID made it
			s.serial = max(s.serial, serial)
		}
	}
}
