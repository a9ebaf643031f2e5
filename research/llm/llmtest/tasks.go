package llmtest

// An object is a reply. It is not llm's own type, so that the two can be found to disagree.
type object = map[string]any

// tasks has the rule by which each task is answered, under the name of its template.
var tasks = map[string]func(*prompt) object{
	"probe": probe, "plan": plan, "perspectives": perspectives, "read": takeNotes,
	"storyline": storyline, "figures": func(*prompt) object { return report(object{}) }, "write": write, "review": review,
	"rows": listRows, "cells": fillCells, "reshape": reshape, "claims": listClaims,
	"schedule": schedule, "weigh": weigh, "revise": revise,
	"judge": judge, "repair": repair, "rule": rule, "hop": hop, "route": route,
	"translate": translate,
	"cap":       spendingCap, "propose": propose,
}

func probe(*prompt) object { return object{"words": []string{"ebb", "flood", "moon"}} }
