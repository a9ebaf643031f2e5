// Package research is Dossier's engine. It turns a Request into a Run, and
// knows nothing of Slack, Redis or HTTP: it reaches them through the Author,
// Library, Store and Face ports.
//
// # The way of a topic
//
// A face calls [Engine.Start], which only stores an event. A worker takes the
// run's lease (worker.go) and becomes its one owner: it applies the inbox
// (events.go), starts whatever task the run's status calls for (tasks.go) and
// has the face show each change (show.go).
//
// The stages have a file each: survey, plan, interview, refine, deal, write,
// grade and finish. They are plain Go. Whatever costs money goes through step
// (step.go), which stores its result under a key from the domain, so that
// running the stages again does only what is missing. That is all there is to
// resuming, retrying, and interviewing while people still read the outline.
// Steps are deleted once the run is at rest, or has waited too long (expire.go).
//
// Three files are gates that nothing passes around: lookup.go keeps private
// text from public providers, verify.go lets only checked text out, and
// meter.go holds the caps.
//
// Questions (ask.go), claims (verdict.go) and messages under a report
// (exchange.go, patch.go, recheck.go, refresh.go) use the same steps and gates.
package research
