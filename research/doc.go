// Package research holds the words that all of Dossier shares (Request, Run,
// Outline, Report) and the ports through which its parts meet. It does no work itself.
//
// Running a run is apart from researching one:
//
//	engine    takes events, owns runs, and calls a [Method] when there is work to do
//	journal   stores a run's record and its steps, and migrates older formats
//	budget    holds calls to the caps
//
//	method    the Method that asks a model: plan, investigate, compose, check
//	digest    the Method that only quotes
//
// To follow a request, read engine.Engine.Start, engine/tasks.go and then method.Method.Report.
package research
