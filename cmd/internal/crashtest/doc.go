// Package crashtest holds only tests: those that kill, pause and replace
// workers, or open an older release's data, and check that nothing is lost or doubled.
package crashtest
