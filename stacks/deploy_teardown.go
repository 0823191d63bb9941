package stacks

func (d *deployment) declareTeardown() error { return nil }
