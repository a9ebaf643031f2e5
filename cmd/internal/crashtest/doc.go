// Package crashtest holds only tests: those that kill, pause and replace
// workers, and check that nothing is lost or doubled.
package crashtest
