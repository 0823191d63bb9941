package moto

import (
	"context"
	"encoding/xml"
	"fmt"
	"strings"
)

// filterProfilesByPath applies the PathPrefix that moto ignores. Karpenter deletes all the profiles that it is shown.
func (*Client) filterProfilesByPath(_ context.Context, e *exchange) error {
	var answer struct {
		Profiles []struct {
			Path string
			Text string `xml:",innerxml"`
		} `xml:"ListInstanceProfilesResult>InstanceProfiles>member"`
	}
	if err := xml.Unmarshal([]byte(e.answer), &answer); err != nil {
		return fmt.Errorf("reading moto's instance profiles: %w", err)
	}
	for _, profile := range answer.Profiles {
		if !strings.HasPrefix(profile.Path, e.form.Get("PathPrefix")) {
			e.answer = strings.Replace(e.answer, "<member>"+profile.Text+"</member>", "", 1)
		}
	}
	return nil
}
