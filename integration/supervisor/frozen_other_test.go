//go:build !unix

package supervisor

func frozen(s *site) { s.Skip("this system has no SIGSTOP") }
