package span

import (
	"encoding/binary"
	"errors"
)

var errDamaged = errors.New("span: damaged text")

// AppendBinary appends t in a form that is only for caches: a later release may change it.
func (t Text) AppendBinary(b []byte) ([]byte, error) { return append(b, t.encoded...), nil }

// UnmarshalBinary reads what [Text.AppendBinary] wrote.
func (t *Text) UnmarshalBinary(data []byte) error {
	for rest := data; len(rest) > 0; {
		if len(rest) < headerSize {
			return errDamaged
		}
		known := Kind(rest[0]) <= KindFile && Emphasis(rest[1]) <= Aside && Tone(rest[2]) <= Alarm
		urlSize := uint64(binary.LittleEndian.Uint32(rest[3:7]))
		valueSize := uint64(binary.LittleEndian.Uint32(rest[7:11]))
		end := headerSize + urlSize + valueSize
		if !known || valueSize == 0 || end > uint64(len(rest)) {
			return errDamaged
		}
		rest = rest[end:]
	}
	t.encoded = string(data)
	return nil
}
