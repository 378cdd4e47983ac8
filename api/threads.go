package api

import (
	"context"
	"net/http"

	"github.com/sayso-dev/sayso/api/agui"
	"github.com/sayso-dev/sayso/internal/feedback"
	"github.com/sayso-dev/sayso/session"
)

func (s *server) routeThreads() {
	const threadPath = appPath + "/threads/{id}"
	userRoute(s, get(appPath+"/threads", "listThreads", "List this user's threads"), s.listThreads)
	userRoute(s, get(threadPath, "getThread", "Read a thread"), s.getThread)
	userRoute(s, operation(http.MethodDelete, threadPath, "deleteThread", "Stop a thread and erase it"),
		func(ctx context.Context, caller session.Caller, in *inThread) (*struct{}, error) {
			return nil, s.Sessions.Delete(ctx, caller, in.ID)
		})
	userRoute(s, operation(http.MethodPost, threadPath+"/stop", "stopThread", "Stop the reply, and withdraw every call that has not started"),
		func(ctx context.Context, caller session.Caller, in *stopRequest) (*struct{}, error) {
			return nil, s.Sessions.Stop(ctx, caller, in.ID, in.KeepCard)
		})
	userRoute(s, operation(http.MethodPut, threadPath+"/messages/{message}/feedback", "rate", "Rate a reply, or take the rating back"), s.rate)
	userRoute(s, get(threadPath+"/feedback", "listFeedback", "List the user's own ratings of a thread's replies"), s.listFeedback)
}

type inThread struct {
	App string `path:"app"`
	ID  string `path:"id"`
}

type stopRequest struct {
	App      string `path:"app"`
	ID       string `path:"id"`
	KeepCard bool   `query:"keepCard" doc:"Stop only the user's own reply in progress, and leave an open card as it is."`
}

type threadList struct {
	Threads []session.Summary `json:"threads"`
	Next    string            `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`
}

func (s *server) listThreads(ctx context.Context, caller session.Caller, in *struct {
	App    string `path:"app"`
	Cursor string `query:"cursor"`
	Limit  int32  `query:"limit" minimum:"1" maximum:"200" default:"50"`
},
) (*body[threadList], error) {
	threads, next, err := s.Sessions.Threads(ctx, caller, in.Cursor, in.Limit)
	return &body[threadList]{threadList{threads, next}}, err
}

type thread struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Busy     bool           `json:"busy" doc:"A run holds the thread."`
	Messages []agui.Message `json:"messages"`
	Next     string         `json:"next,omitempty" doc:"In a very large thread, the cursor of the messages before these."`
}

func (s *server) getThread(ctx context.Context, caller session.Caller, in *struct {
	App    string `path:"app"`
	ID     string `path:"id"`
	Cursor string `query:"cursor"`
},
) (*body[thread], error) {
	transcript, err := s.Sessions.Thread(ctx, caller, in.ID, in.Cursor)
	return &body[thread]{thread{in.ID, transcript.Title, transcript.Busy, agui.Messages(transcript.Entries), transcript.Next}}, err
}

type rating struct {
	Rating  string `json:"rating,omitempty" enum:"up,down" doc:"Leave it out to take a rating back."`
	Comment string `json:"comment,omitempty"`
}

func (s *server) rate(ctx context.Context, caller session.Caller, in *struct {
	App     string `path:"app"`
	ID      string `path:"id"`
	Message string `path:"message"`
	Body    rating
},
) (*struct{}, error) {
	given := feedback.Feedback{Rating: in.Body.Rating, Comment: in.Body.Comment, At: s.Now(), By: caller.User.Sub}
	return nil, feedback.Give(ctx, s.DB, caller.App.ID, caller.ThreadID(in.ID), in.Message, given)
}

type feedbackList struct {
	Feedback map[string]feedback.Feedback `json:"feedback" doc:"By the id of the reply."`
}

func (s *server) listFeedback(ctx context.Context, caller session.Caller, in *inThread) (*body[feedbackList], error) {
	given, err := feedback.ByMessage(ctx, s.DB, caller.ThreadID(in.ID), caller.User.Sub)
	return &body[feedbackList]{feedbackList{given}}, err
}
