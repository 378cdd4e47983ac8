package session

// The fixed sentences: what the server says for itself, with no model involved.
const (
	sayTapNeeded       = "This needs a tap, so a yes in words is not enough. Use the button on the card to confirm it."
	sayAnswerCard      = "Nothing has been done yet. Please answer this card."
	sayCardAnswered    = "That card has already been answered."
	sayCardExpired     = "That card expired, so nothing was done. Ask again if you still want it."
	sayCardClosed      = "That card is no longer open, so nothing was done."
	sayDenied          = "That action is no longer available to you, so nothing was done."
	sayStale           = "That action has changed since you were asked, so nothing was done."
	sayUnknown         = "I could not tell whether that went through. Please check before you try it again."
	sayMayHaveHappened = "An identical request may already have happened. Confirm only if you have checked that it did not."
	sayDeclined        = "You declined that, so I have left it undone."
	sayTooManySteps    = "I stopped because this was taking too many steps. Tell me how to go on."
	sayInterrupted     = "I was interrupted before I could finish. Please ask again."
	sayNoModel         = "I could not get an answer just now. Please try again in a moment."
)
