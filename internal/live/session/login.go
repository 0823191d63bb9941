package session

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
)

// CheckCredentials refuses those of `aws login`, which Keelson's own SDK reads and the AWS provider's older one does not.
// That would find no credentials, or on EC2 take the instance's role instead.
func (b *Backend) CheckCredentials() error { return checkCredentials(b.AWS) }

func checkCredentials(cfg aws.Config) error {
	provider, tells := cfg.Credentials.(aws.CredentialProviderSource)
	if !tells || !slices.Contains(provider.ProviderSources(), aws.CredentialSourceLogin) {
		return nil
	}
	for _, source := range cfg.ConfigSources {
		profile, isProfile := source.(config.SharedConfig)
		if !isProfile || hasProcess(&profile) {
			continue
		}
		return fmt.Errorf("the credentials of the profile %s come from `aws login`, which Pulumi's AWS provider cannot read: "+
			"add another profile to ~/.aws/config with the line `credential_process = aws configure export-credentials --profile %[1]s --format process`, "+
			"and set AWS_PROFILE to that one", profile.Profile)
	}
	return nil
}

// usesProcess reports whether the configuration's profile can get its credentials from a program.
func usesProcess(cfg aws.Config) bool {
	return slices.ContainsFunc(cfg.ConfigSources, func(source any) bool {
		profile, isProfile := source.(config.SharedConfig)
		return isProfile && hasProcess(&profile)
	})
}

// hasProcess reports whether the profile at the start of a chain of roles has a process, on which an older SDK falls back.
func hasProcess(profile *config.SharedConfig) bool {
	for profile.Source != nil {
		profile = profile.Source
	}
	return profile.CredentialProcess != ""
}
