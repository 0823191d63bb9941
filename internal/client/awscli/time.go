package awscli

import (
	"strconv"
	"time"
)

// Time is a time as the AWS CLI prints it: as text, or in seconds since 1970, by its version and its settings.
type Time struct{ time.Time }

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(text []byte) error {
	seconds, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return t.Time.UnmarshalJSON(text)
	}
	t.Time = time.Unix(int64(seconds), 0)
	return nil
}
