// Package rules tests the server against a model of its rules. A seed plays random steps on two nodes
// and Postgres, and each delivery is judged by a model that shares no code with risk or session.
//
// The test is the model provider and the backend too. It answers their requests one by one, so it
// knows exactly what held when a call was claimed, and can change things while a run waits for it.
package rules
